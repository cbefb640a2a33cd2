// Compiled kernels in a folder, a file each. The folder is disposable: whatever goes wrong with it is a miss.
// A file appears whole, by renaming, so processes share the folder with no lock.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

#include <fancy/host/error.hpp>

namespace fancy::detail {

class disk_cache {
  using path = std::filesystem::path;

 public:
  static constexpr uint64_t default_limit = uint64_t{256} << 20;

  /// With no folder, or a limit of 0 bytes, it keeps nothing.
  disk_cache(path folder, uint64_t limit) : folder_(limit > 0 ? std::move(folder) : path()), limit_(limit) {}

  FANCY_COLD static disk_cache from_environment() {
    const auto variable = [](const char* name) {
      const char* value = std::getenv(name);
      return std::string(value != nullptr ? value : "");
    };
    uint64_t limit = default_limit;
    if (const std::string given = variable("FANCY_CACHE_BYTES"); !given.empty()) {
      const auto [end, status] = std::from_chars(given.data(), given.data() + given.size(), limit);
      if (status != std::errc() || end != given.data() + given.size())
        throw std::invalid_argument("jit: FANCY_CACHE_BYTES must be a number of bytes, not '" + given + "'");
    }
    if (const path chosen = variable("FANCY_CACHE_DIR"); !chosen.empty()) return {chosen, limit};
    if (const path caches = variable("XDG_CACHE_HOME"); caches.is_absolute())
      return {caches / "fancy", limit};
    const path home = variable("HOME");
    return {home.is_absolute() ? home / ".cache" / "fancy" : path(), limit};
  }

  FANCY_COLD std::optional<std::string> find(const std::string& key) const {
    const path file = file_of(key);
    std::error_code failure;
    if (!is_private()) return {};
    const std::uintmax_t size = std::filesystem::file_size(file, failure);
    if (failure || size > limit_ || size <= key.size() + checksum_bytes) return {};
    std::string stored(size, 0);
    std::ifstream(file, std::ios::binary).read(stored.data(), static_cast<std::streamsize>(size));
    std::string binary = stored.substr(key.size() + checksum_bytes);
    if (stored != contents_of(key, binary)) return {};
    std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now(), failure);
    return binary;
  }

  FANCY_COLD void store(const std::string& key, const std::string& binary) const {
    const std::string contents = contents_of(key, binary);
    if (folder_.empty() || contents.size() > limit_) return;
    make_folder(folder_);
    if (!is_private()) return;
    std::string partial = (folder_ / prefix).string() + "partial-XXXXXX";
    const int descriptor = ::mkstemp(partial.data());
    if (descriptor < 0) return;
    const bool is_whole = ::write(descriptor, contents.data(), contents.size()) == std::ssize(contents);
    if (::close(descriptor) != 0 || !is_whole || ::rename(partial.c_str(), file_of(key).c_str()) != 0)
      ::unlink(partial.c_str());
    trim();
  }

 private:
  /// Only files with such names are ever removed.
  static constexpr std::string_view prefix = "fancy-kernel-";
  static constexpr std::size_t checksum_bytes = sizeof(std::size_t);

  static std::string contents_of(const std::string& key, const std::string& binary) {
    const std::size_t checksum = std::hash<std::string>{}(binary);
    return key + std::string(reinterpret_cast<const char*>(&checksum), checksum_bytes) + binary;
  }

  path file_of(const std::string& key) const {
    return folder_ / detail::text(std::string(prefix), std::hash<std::string>{}(key));
  }

  static void make_folder(const path& folder) {
    if (::mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_parent_path()) return;
    make_folder(folder.parent_path());
    ::mkdir(folder.c_str(), S_IRWXU);
  }

  /// The files are code that will run, so nobody else may be able to put them there.
  bool is_private() const {
    struct stat status{};
    return ::stat(folder_.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  }

  /// Removes the files that have gone longest unused, until the rest are within the limit.
  FANCY_COLD void trim() const {
    std::multimap<std::filesystem::file_time_type, std::pair<path, std::uintmax_t>, std::greater<>>
        latest_first;
    std::error_code failure, gone;
    for (std::filesystem::directory_iterator each(folder_, failure), end; !failure && each != end;
         each.increment(failure)) {
      if (!each->path().filename().string().starts_with(prefix)) continue;
      const auto used = each->last_write_time(gone);
      const std::uintmax_t bytes = each->file_size(gone);
      if (!gone) latest_first.insert({used, {each->path(), bytes}});
    }
    std::uintmax_t total = 0;
    for (const auto& [used, file] : latest_first) {
      total += file.second;
      if (total > limit_) std::filesystem::remove(file.first, gone);
    }
  }

  path folder_;
  uint64_t limit_;
};

}  // namespace fancy::detail
