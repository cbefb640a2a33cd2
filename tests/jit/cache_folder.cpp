// The cache on disk: whatever is wrong with it, the answer is the right binary or none.
#include "support/cache_folder.hpp"

#include <sys/wait.h>

#include <fancy/jit/disk_cache.hpp>
#include <fstream>
#include <thread>

namespace cache_folder_test {

namespace fs = std::filesystem;
using fancy::detail::disk_cache;
using fancy::test::cache_folder;
using fancy::test::environment_variable;

std::string binary_for(int number) { return std::string(1000, static_cast<char>(number)) + "end"; }

std::string bytes_of(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

TEST_CASE("a binary comes back for its key alone, from a folder and a file that only the user can read") {
  const cache_folder parent;
  const fs::path folder = parent.path / "not" / "yet";
  disk_cache(folder, 1 << 20).store("key", binary_for(0));
  CHECK(disk_cache(folder, 1 << 20).find("key") == binary_for(0));
  CHECK(!disk_cache(folder, 1 << 20).find("kez"));
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  CHECK(fs::directory_iterator(folder)->status().permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("a damaged or foreign file is a miss, and is replaced") {
  const cache_folder folder;
  const disk_cache cache(folder.path, 1 << 20);
  cache.store("other", binary_for(2));
  const std::string foreign = bytes_of(folder.files().at(0));
  fs::remove(folder.files().at(0));
  cache.store("mine!", binary_for(1));
  const fs::path file = folder.files().at(0);
  const std::string whole = bytes_of(file);
  std::vector<std::string> damaged{"", whole.substr(0, 9), whole.substr(0, 500), whole + "x", foreign};
  for (const std::size_t byte : {0, 7, 600}) damaged.emplace_back(whole)[byte] ^= 4;
  for (const std::string& contents : damaged) {
    std::ofstream(file, std::ios::binary) << contents;
    CHECK(!cache.find("mine!"));
    cache.store("mine!", binary_for(1));
    CHECK(cache.find("mine!") == binary_for(1));
  }
  fs::remove(file);
  fs::create_directory(file);
  cache.store("mine!", binary_for(1));
  CHECK(!cache.find("mine!"));
  CHECK(folder.files().size() == 1);
}

TEST_CASE("a folder that cannot be written keeps nothing, and one that others can write is not used") {
  const cache_folder folder;
  std::ofstream(folder.path / "file") << "in the way";
  for (const fs::path& blocked : {folder.path / "file", folder.path / "file" / "below"}) {
    disk_cache(blocked, 1 << 20).store("key", binary_for(0));
    CHECK(!disk_cache(blocked, 1 << 20).find("key"));
  }
  CHECK(bytes_of(folder.path / "file") == "in the way");

  const disk_cache cache(folder.path, 1 << 20);
  cache.store("key", binary_for(0));
  fs::permissions(folder.path, fs::perms::others_write, fs::perm_options::add);
  cache.store("second", binary_for(1));
  CHECK(!cache.find("key"));
  CHECK(folder.files().size() == 2);
  fs::permissions(folder.path, fs::perms::owner_read | fs::perms::owner_exec);
  CHECK_NOTHROW(cache.store("second", binary_for(1)));
  CHECK(cache.find("key") == binary_for(0));
  fs::permissions(folder.path, fs::perms::owner_all);
}

TEST_CASE("beyond the limit the longest unused go, and no file that is not the cache's") {
  const cache_folder folder;
  std::ofstream(folder.path / "notes") << std::string(5000, 'x');
  const disk_cache cache(folder.path, 3500);
  const auto age_all = [&] {
    for (const fs::path& file : folder.files())
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  };
  for (const int k : {0, 1, 2}) {
    cache.store(std::to_string(k), binary_for(k));
    age_all();
  }
  CHECK(cache.find("0"));
  cache.store("3", binary_for(3));
  cache.store("too large", std::string(4000, 'x'));
  for (const int k : {0, 1, 2, 3}) CHECK(cache.find(std::to_string(k)).has_value() == (k != 1));
  CHECK(fs::exists(folder.path / "notes"));
  CHECK(folder.files().size() == 4);
}

TEST_CASE("the environment moves the folder, limits it and turns it off") {
  const cache_folder root;
  const auto stores_in = [&](const fs::path& folder) {
    disk_cache::from_environment().store("key", binary_for(0));
    return fs::remove_all(root.path / folder) == 2;
  };
  const environment_variable home("HOME", root.path);
  const environment_variable caches("XDG_CACHE_HOME", root.path / "xdg");
  {
    const environment_variable chosen("FANCY_CACHE_DIR", root.path / "chosen");
    CHECK(stores_in("chosen"));
    for (const char* bytes : {"0", "100"}) {
      const environment_variable limit("FANCY_CACHE_BYTES", bytes);
      CHECK(!stores_in("chosen"));
    }
    const environment_variable limit("FANCY_CACHE_BYTES", "1GB");
    CHECK_THROWS_WITH(disk_cache::from_environment(),
                      "jit: FANCY_CACHE_BYTES must be a number of bytes, not '1GB'");
  }
  const environment_variable unchosen("FANCY_CACHE_DIR", std::nullopt);
  CHECK(stores_in("xdg/fancy"));
  const environment_variable relative("XDG_CACHE_HOME", "xdg");
  CHECK(stores_in(".cache/fancy"));
}

TEST_CASE("processes and threads that share a full folder never read a wrong binary") {
  const cache_folder folder;
  const auto misreads = [&] {
    const disk_cache cache(folder.path, 5000);
    int wrong = 0;
    for (int k = 0; k < 300; ++k) {
      const auto found = cache.find(std::to_string(k % 7));
      wrong += found && found != binary_for(k % 7) ? 1 : 0;
      cache.store(std::to_string(k % 7), binary_for(k % 7));
    }
    return wrong;
  };
  const pid_t child = ::fork();
  if (child == 0) ::_exit(misreads() == 0 ? 0 : 1);
  int by_thread = -1;
  std::thread other([&] { by_thread = misreads(); });
  CHECK(misreads() == 0);
  other.join();
  int status = -1;
  CHECK(::waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(by_thread == 0);
  CHECK(folder.files().size() <= 4);
}

}  // namespace cache_folder_test
