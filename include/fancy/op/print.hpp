// `std::cout << e`, laid out as NumPy's `print` lays it out.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <fancy/op/evaluate.hpp>

namespace fancy {
namespace detail {

// NumPy's default print options.
inline constexpr int print_threshold = 1000;
inline constexpr int print_edge_items = 3;
inline constexpr int print_precision = 8;
inline constexpr std::size_t print_line_width = 75;

/// What a stream's precision, std::fixed and std::scientific ask for.
struct print_style {
  int digits = -1;  // after the point, or -1 for NumPy's default
  bool fixed = false, scientific = false;

  /// A stream's own default, 6, cannot be told from a request, and stands for NumPy's.
  template <class Stream>
  explicit print_style(const Stream& out)
      : fixed((out.flags() & Stream::floatfield) == Stream::fixed),
        scientific((out.flags() & Stream::floatfield) == Stream::scientific) {
    if (has_exact_digits() || out.precision() != 6)
      digits = out.precision() < 0 ? 6 : static_cast<int>(detail::min_of<int64_t>(out.precision(), 1100));
  }

  bool has_exact_digits() const { return fixed || scientific; }
  int digits_or(int usual) const { return digits < 0 ? usual : digits; }
};

inline std::string exact_text(double value, bool scientific, int digits) {
  std::string result(digits + 320, ' ');
  result.resize(std::snprintf(result.data(), result.size(), scientific ? "%#.*e" : "%#.*f", digits, value));
  return result;
}

/// The fewest digits after the point, up to `most`, that read back as the same T.
template <class T>
std::string shortest_text(T element, bool scientific, int most) {
  const auto value = detail::convert<double>(element);
  std::string result;
  for (int digits = 0; digits <= most; ++digits) {
    result = detail::exact_text(value, scientific, digits);
    if (detail::convert<double>(detail::convert<T>(std::strtod(result.c_str(), nullptr))) == value) break;
  }
  const std::size_t end = scientific ? result.find('e') : result.size();
  const std::size_t last = result.find_last_not_of('0', end - 1);
  return result.erase(last + 1, end - last - 1);
}

inline const char* non_finite_text(double value) {
  return is_nan(value) ? "nan" : value == INFINITY ? "inf" : value == -INFINITY ? "-inf" : nullptr;
}

/// The magnitude from which NumPy prints a T with an exponent.
template <class T>
inline constexpr double positional_limit = half_float<T>    ? 1e3
                                           : sizeof(T) == 4 ? 1e6
                                                            : 1e16;

/// NumPy's rule, whose arithmetic is in T.
template <class T>
bool needs_exponents(const std::vector<T>& values) {
  double least = INFINITY;
  double most = 0;
  for (const T& value : values) {
    const double size = ::fabs(detail::convert<double>(value));
    if (size > 0 && size < INFINITY) least = min_of(least, size), most = max_of(most, size);
  }
  const auto rounded = [](double exact) { return detail::convert<double>(detail::convert<T>(exact)); };
  return most >= detail::min_of(1e8, positional_limit<T>) ||
         (most > 0 && (least < rounded(1e-4) || rounded(most / least) > 1000));
}

/// Floats with their points aligned; with `signs`, a plus before those that are not negative.
template <class T>
std::vector<std::string> float_texts(const std::vector<T>& values, const print_style& style, bool signs) {
  const bool scientific = style.has_exact_digits() ? style.scientific : detail::needs_exponents(values);
  std::vector<std::string> texts;
  std::size_t fraction = 0;
  std::size_t exponent = 0;
  for (const T& value : values) {
    const char* special = detail::non_finite_text(detail::convert<double>(value));
    const std::string& number =
        texts.emplace_back(special != nullptr ? special
                           : style.has_exact_digits()
                               ? detail::exact_text(detail::convert<double>(value), scientific, style.digits)
                               : detail::shortest_text(value, scientific, style.digits_or(print_precision)));
    if (special != nullptr) continue;
    const std::size_t end = min_of(number.find('e'), number.size());
    fraction = max_of(fraction, end - number.find('.') - 1);
    exponent = max_of(exponent, number.size() - end);
  }
  for (std::size_t k = 0; k < texts.size(); ++k) {
    std::string& number = texts[k];
    if (const std::size_t point = number.find('.'); point != std::string::npos && scientific) {
      number = detail::exact_text(detail::convert<double>(values[k]), true, static_cast<int>(fraction));
      number.insert(number.find('e') + 2, exponent - (number.size() - number.find('e')), '0');
    } else if (point != std::string::npos) {
      number.resize(point + 1 + fraction, ' ');
    }
    if (signs && number[0] != '-') number.insert(0, "+");
  }
  return texts;
}

template <class Texts>
Texts right_aligned(Texts texts) {
  std::size_t width = 0;
  for (const auto& each : texts) width = detail::max_of(width, each.size());
  for (auto& each : texts) each.insert(0, width - each.size(), ' ');
  return texts;
}

template <class T>
std::vector<std::string> element_texts(const std::vector<T>& values, const print_style& style) {
  static_assert(number<T>, "fancy: only numbers can be printed");
  std::vector<std::string> texts;
  if constexpr (complex_number<T>) {
    std::vector<typename T::value_type> real;
    std::vector<typename T::value_type> imag;
    for (const T& value : values) real.push_back(value.real()), imag.push_back(value.imag());
    texts = detail::right_aligned(detail::float_texts(real, style, false));
    auto imag_texts = detail::right_aligned(detail::float_texts(imag, style, true));
    for (std::size_t k = 0; k < texts.size(); ++k)
      texts[k] += imag_texts[k].insert(imag_texts[k].find_last_not_of(' ') + 1, "j");
  } else if constexpr (real_number<T>) {
    texts = detail::float_texts(values, style, false);
  } else if constexpr (integer<T>) {
    for (const T value : values) texts.push_back(detail::text(value));
  } else {
    for (const bool value : values) texts.emplace_back(value ? " True" : "False");
  }
  return detail::right_aligned(texts);
}

/// A rank-0 value, as Python prints it.
template <class T>
std::string scalar_text(const T& value, const print_style& style, bool point_zero = true) {
  if constexpr (complex_number<T>) {
    const std::string imag = detail::scalar_text(value.imag(), style, false) + "j";
    const std::string real = detail::scalar_text(value.real(), style, false);
    return real == "0" ? imag : detail::text("(", real, imag[0] == '-' ? "" : "+", imag, ")");
  } else if constexpr (real_number<T>) {
    if (const char* special = detail::non_finite_text(detail::convert<double>(value))) return special;
    const double size = ::fabs(detail::convert<double>(value));
    std::string number =
        style.has_exact_digits()
            ? detail::exact_text(detail::convert<double>(value), style.scientific, style.digits)
            : detail::shortest_text(value, size >= positional_limit<T> || (size > 0 && size < 1e-4),
                                    style.digits_or(24));
    if (const std::size_t bare = number.find(".e"); bare != std::string::npos) number.erase(bare, 1);
    if (number.back() != '.') return number;
    if (point_zero && style.digits != 0) return number + '0';
    number.pop_back();
    return number;
  } else if constexpr (integer<T>) {
    return detail::text(value);
  } else {
    return value ? "True" : "False";
  }
}

/// Lays out the texts of the elements that are shown.
template <int Rank>
struct bracket_layout {
  shape<Rank> full;
  shape<Rank> shown;
  const std::string* next;
  std::string result = {};

  void add_axis(int axis) {
    const auto indent = static_cast<std::size_t>(axis) + 1;
    const auto separate = [&](std::size_t word) {
      if (axis < Rank - 1) {
        result.append(Rank - 1 - axis, '\n').append(indent, ' ');
      } else if (result.size() - (result.rfind('\n') + 1) + 1 + word > print_line_width - Rank) {
        result.erase(result.find_last_not_of(' ') + 1).append("\n").append(indent, ' ');
      } else {
        result += ' ';
      }
    };
    result += '[';
    for (int64_t k = 0; k < shown[axis]; ++k) {
      if (k == print_edge_items && shown[axis] < full[axis]) separate(3), result += "...";
      if (k > 0) separate(next->size());
      if (axis < Rank - 1) {
        add_axis(axis + 1);
      } else {
        result += *next++;
      }
    }
    result += ']';
  }
};

/// `shown` is what is left of an array of shape `full` without the middle of its long axes.
template <class T, int Rank>
std::string array_text(const array<T, Rank, host>& shown, const shape<Rank>& full, const print_style& style) {
  if constexpr (Rank == 0) {
    return detail::scalar_text(*shown.data(), style);
  } else {
    if (shown.size() == 0) return "[]";
    const auto texts =
        detail::element_texts(std::vector<T>(shown.data(), shown.data() + shown.size()), style);
    bracket_layout<Rank> layout{full, shown.shape(), texts.data()};
    layout.add_axis(0);
    return layout.result;
  }
}

/// Evaluates only the corners that are printed. `block(start, extents)` gives each.
template <class E, class Executor, class Block>
auto shown_elements(scheduler<Executor>& work, const shape<E::rank>& full, const Block& block) {
  constexpr int rank = E::rank;
  shape<rank> shown = full;
  shape<rank> corner = full;
  unsigned cut_axes = 0;
  for (int d = 0; d < rank; ++d) {
    if (detail::element_count(full) <= print_threshold || full[d] <= int64_t{2} * print_edge_items) continue;
    shown[d] = int64_t{2} * print_edge_items;
    corner[d] = print_edge_items;
    cut_axes |= 1U << d;
  }
  const auto result = detail::scratch_view<typename E::value_type>(work, shown);
  for (unsigned far_ends = 0; far_ends <= cut_axes; ++far_ends) {
    if ((far_ends & ~cut_axes) != 0) continue;
    coordinates<rank> from;
    coordinates<rank> to;
    for (int d = 0; d < rank; ++d) {
      if ((far_ends >> d & 1) == 0) continue;
      from[d] = full[d] - print_edge_items;
      to[d] = print_edge_items;
    }
    detail::add_assignment(work, "assign", detail::remap_settled(result, detail::block_map(to, corner)),
                           block(from, corner));
  }
  return detail::submit_to_host(work, result);
}

template <class E>
std::string shown_text(const E& source, const print_style& style) {
  const auto exec = executor_of<E>();
  shape<E::rank> full;
  const auto shown = detail::read_even_if_explained(exec, [&] {
    scheduler work(exec);
    if constexpr (E::rank == 0) {
      return detail::submit_to_host(work, detail::settle(work, source));
    } else if constexpr (has_blocks<E>) {
      return detail::shown_elements<E>(work, full = source.shape(),
                                       [&](const auto& start, const auto& extents) {
                                         return access::recipe(source).block(start, extents);
                                       });
    } else {
      const auto whole = detail::lower(detail::settle(work, source));
      return detail::shown_elements<E>(
          work, full = whole.shape(), [&](const auto& start, const auto& extents) {
            return detail::remap_settled(whole, detail::block_map(start, extents));
          });
    }
  });
  return detail::array_text(shown, full, style);
}

}  // namespace detail

/// Evaluates the elements that are shown, and waits for them.
template <class Traits, detail::operand E>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const E& source) {
  return out << detail::shown_text(source, detail::print_style(out));
}

}  // namespace fancy
