// A folder for fx::jit's cache that lasts as long as a test.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace fancy::test {

/// With no value, the variable is unset.
class environment_variable {
 public:
  environment_variable(const char* name, const std::optional<std::string>& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    set(value);
  }
  environment_variable(const environment_variable&) = delete;
  environment_variable& operator=(const environment_variable&) = delete;
  ~environment_variable() { set(old_); }

 private:
  void set(const std::optional<std::string>& value) const {
    value ? ::setenv(name_, value->c_str(), 1) : ::unsetenv(name_);
  }

  const char* name_;
  std::optional<std::string> old_;
};

class cache_folder {
 public:
  cache_folder() = default;
  cache_folder(const cache_folder&) = delete;
  cache_folder& operator=(const cache_folder&) = delete;
  ~cache_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    return {std::filesystem::directory_iterator(path), {}};
  }

  const std::filesystem::path path = made();

 private:
  static std::string made() {
    std::string name = std::filesystem::temp_directory_path() / "fancy-test-XXXXXX";
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    return name;
  }

  environment_variable chosen_{"FANCY_CACHE_DIR", path};
  environment_variable limit_{"FANCY_CACHE_BYTES", std::nullopt};
};

}  // namespace fancy::test
