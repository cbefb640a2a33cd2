// Lets a failed comparison of vectors show their first elements.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <vector>

template <class T>
struct doctest::StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& values) {
    constexpr std::size_t most_shown = 48;
    String text = "{";
    for (std::size_t k = 0; k != values.size() && k != most_shown; ++k) {
      text += k == 0 ? "" : ", ";
      text += toString(values[k]);
    }
    text += values.size() > most_shown ? ", ...}" : "}";
    return text;
  }
};
