// The kernels that have been made for one type of body, and the choice of which fields the next one fixes.
#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include <fancy/jit/compiler.hpp>
#include <fancy/jit/disk_cache.hpp>
#include <fancy/jit/source.hpp>
#include <fancy/plan/schedule.hpp>

namespace fancy::detail {

class kernel_family {
 public:
  /// After so many kernels that differ only in sizes, a size that differs again becomes an argument.
  static constexpr int patience = 3;
  /// After so many in all, one that fixes nothing serves every new call.
  static constexpr std::size_t most_kernels = 32;

  /// Makes a binary ready to launch.
  using loader = const void* (*)(const std::string& binary);

  /// Never destroyed, since a statement may run at exit.
  FANCY_COLD static kernel_family& made_for(const spelling& body, std::size_t body_bytes) {
    return *new kernel_family(body, body_bytes);
  }

  kernel_family(const spelling& body, std::size_t body_bytes) : body_(body), body_bytes_(body_bytes) {}

  /// A thread that compiles holds up only those that need the same kernel.
  FANCY_OUT_OF_LINE const void* kernel_for(const field_list& list, int architecture, loader load) {
    member* chosen = nullptr;
    {
      const std::lock_guard lock(mutex_);
      chosen = find(list, architecture);
      if (chosen == nullptr) chosen = &members_.emplace_back(next(list, architecture));
    }
    if (const void* ready = chosen->loaded.load(std::memory_order_acquire)) return ready;
    const std::lock_guard lock(chosen->loading);
    if (chosen->loaded == nullptr) {
      const std::string binary = binary_of(*chosen, list);
      chosen->has_constants = binary.back() != 0;
      chosen->loaded = load(binary);
    }
    return chosen->loaded;
  }

  /// What `kernel_for` would do. It compiles nothing, and counts for nothing.
  FANCY_COLD kernel_note note_for(const field_list& list, int architecture) {
    const std::lock_guard lock(mutex_);
    const member* known = find(list, architecture);
    if (known != nullptr && known->loaded != nullptr)
      return {"in memory", known->has_constants ? constants_of(*known) : ""};
    const recipe chosen = known != nullptr ? recipe(*known) : next(list, architecture);
    const auto stored = disk_cache::from_environment().find(
        kernel_compiler::get().key_of(source_of(chosen, list), architecture));
    return {stored ? "on disk" : "not compiled yet",
            !stored || stored->back() != 0 ? constants_of(chosen) : ""};
  }

 private:
  struct recipe {
    int architecture;
    std::vector<field> fields;
    std::vector<char> is_argument;  // for each field
    bool serves_all = false;

    bool has_form_of(const std::vector<field>& others) const {
      return std::equal(fields.begin(), fields.end(), others.begin(), others.end(),
                        [](const field& a, const field& b) {
                          return a.is_placed_like(b) && (a.may_become_argument() || a.value == b.value);
                        });
    }

    bool serves(const std::vector<field>& others) const {
      if (serves_all || fields.size() != others.size()) return serves_all;
      for (std::size_t k = 0; k < fields.size(); ++k)
        if (!fields[k].is_placed_like(others[k]) ||
            (fields[k].value != others[k].value && is_argument[k] == 0))
          return false;
      return true;
    }
  };

  struct member : recipe {
    explicit member(recipe made) : recipe(std::move(made)) {}

    std::mutex loading;
    std::atomic<const void*> loaded = nullptr;
    bool has_constants = false;  // once it is loaded
  };

  /// The earliest has the most constants.
  member* find(const field_list& list, int architecture) {
    for (member& each : members_)
      if (each.architecture == architecture && each.serves(list.all())) return &each;
    return nullptr;
  }

  FANCY_COLD recipe next(const field_list& list, int architecture) const {
    if (members_.size() >= most_kernels) return {architecture, {}, {}, true};
    const std::vector<field>& fields = list.all();
    std::vector<char> has_changed(fields.size());
    int alike = 0;
    for (const member& each : members_) {
      if (each.architecture != architecture || !each.has_form_of(fields)) continue;
      ++alike;
      for (std::size_t k = 0; k < fields.size(); ++k)
        if (each.fields[k].value != fields[k].value || fields[k].use == field_use::unrolling)
          has_changed[k] = 1;
    }
    return {architecture, fields, alike >= patience ? has_changed : std::vector<char>(fields.size())};
  }

  FANCY_COLD std::string source_of(const recipe& chosen, const field_list& list) const {
    std::vector<field> fixed;
    for (std::size_t k = 0; k < chosen.fields.size(); ++k)
      if (chosen.is_argument[k] == 0) fixed.push_back(chosen.fields[k]);
    return detail::kernel_source(body_, body_bytes_, fixed, list);
  }

  /// Its last byte, after the binary, says whether it has its constants.
  FANCY_COLD std::string binary_of(const recipe& chosen, const field_list& list) const {
    const kernel_compiler& compiler = kernel_compiler::get();
    const disk_cache disk = disk_cache::from_environment();
    const std::string source = source_of(chosen, list);
    const std::string key = compiler.key_of(source, chosen.architecture);
    if (auto stored = disk.find(key)) return std::move(*stored);
    compiled_kernel made = compiler.compile(source, chosen.architecture);
    const bool has_constants = !chosen.fields.empty() && !keeps_body_in_memory(made.ptx);
    if (!chosen.fields.empty() && !has_constants)
      made = compiler.compile(detail::kernel_source(body_, body_bytes_, {}, list), chosen.architecture);
    made.binary.push_back(has_constants ? 1 : 0);
    disk.store(key, made.binary);
    return std::move(made.binary);
  }

  /// Where the optimiser has failed to take the kernel's copy apart, every thread would write it to memory.
  bool keeps_body_in_memory(const std::string& ptx) const {
    constexpr std::string_view declaration = ".local .align";
    for (auto at = ptx.find(declaration); at != std::string::npos; at = ptx.find(declaration, at + 1))
      if (std::strtoull(&ptx[ptx.find('[', at) + 1], nullptr, 10) >= body_bytes_) return true;
    return false;
  }

  /// Such as "extents 768; steps 1, 1, 768, 768".
  FANCY_COLD static std::string constants_of(const recipe& chosen) {
    constexpr int most_shown = 12;
    std::vector<std::string_view> names;
    for (const field& each : chosen.fields)
      if (each.name != nullptr && !each.is_macro() && std::count(names.begin(), names.end(), each.name) == 0)
        names.emplace_back(each.name);
    std::string all;
    for (const std::string_view name : names) {
      int count = 0;
      for (std::size_t k = 0; k < chosen.fields.size(); ++k) {
        const field& each = chosen.fields[k];
        if (each.name == nullptr || each.name != name || count > most_shown) continue;
        all += count > 0 ? ", " : detail::text(all.empty() ? "" : "; ", each.name, " ");
        all += ++count > most_shown         ? "..."
               : chosen.is_argument[k] != 0 ? "any"
                                            : detail::text(static_cast<int64_t>(each.value));
      }
    }
    return all;
  }

  const spelling& body_;
  std::size_t body_bytes_;
  std::mutex mutex_;
  std::list<member> members_;
};

template <class Body>
kernel_family& family_of() {
  static kernel_family& family = kernel_family::made_for(spelled<Body>::text, sizeof(Body));
  return family;
}

}  // namespace fancy::detail
