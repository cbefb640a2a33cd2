// Objects of any type that end together. The first few take nothing from the heap.
#pragma once

#include <new>

#include <fancy/base/config.hpp>

namespace fancy::detail {

class arena {
 public:
  arena() : next_(local_), end_(local_ + sizeof(local_)) {}
  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;
  FANCY_OUT_OF_LINE ~arena() {
    while (ending* latest = endings_) {
      endings_ = latest->earlier;
      latest->end(latest->object);
    }
  }

  template <class T, class... Arguments>
  T& make(const Arguments&... arguments) {
    if constexpr (std::is_trivially_destructible_v<T>) {
      return *::new (allocate(sizeof(T), alignof(T))) T(arguments...);
    } else {
      void* record = allocate(sizeof(ending), alignof(ending));
      T* object = ::new (allocate(sizeof(T), alignof(T))) T(arguments...);
      endings_ = ::new (record) ending{object, [](void* held) { static_cast<T*>(held)->~T(); }, endings_};
      return *object;
    }
  }

  /// Room for plain data.
  template <class T>
  T* uninitialised(int count) {
    return static_cast<T*>(allocate(count * sizeof(T), alignof(T)));
  }

  FANCY_OUT_OF_LINE void* allocate(std::size_t bytes, std::size_t alignment) {
    if (bytes + alignment > static_cast<std::size_t>(end_ - next_)) grow(bytes + alignment);
    unsigned char* start = next_ + ((0 - reinterpret_cast<std::uintptr_t>(next_)) & (alignment - 1));
    next_ = start + bytes;
    return start;
  }

 private:
  struct ending {
    void* object;
    void (*end)(void* object);
    ending* earlier;
  };

  FANCY_COLD void grow(std::size_t least_bytes) {
    const std::size_t bytes = sizeof(ending) + max_of(least_bytes, sizeof(local_));
    auto* block = static_cast<unsigned char*>(::operator new(bytes));
    endings_ = ::new (block) ending{block, [](void* held) { ::operator delete(held); }, endings_};
    next_ = block + sizeof(ending);
    end_ = block + bytes;
  }

  unsigned char local_[16 << 10];
  unsigned char* next_;
  unsigned char* end_;
  ending* endings_ = nullptr;
};

/// A list in an arena. Its items never move.
template <class T>
class chain {
  struct link {
    T item;
    link* next;
  };

 public:
  /// The items from some point on, those that are appended later included.
  struct tail {
    link* const* from;

    T& operator*() const { return (*from)->item; }
    void operator++() { from = &(*from)->next; }
    bool operator==(std::nullptr_t) const { return *from == nullptr; }
    tail begin() const { return *this; }
    static std::nullptr_t end() { return nullptr; }
  };

  chain() = default;
  chain(const chain&) = delete;
  chain& operator=(const chain&) = delete;
  ~chain() = default;

  T& append(arena& storage, const T& item) {
    link* added = *end_ = &storage.make<link>(link{item, nullptr});
    end_ = &added->next;
    return added->item;
  }

  tail all() const { return {&first_}; }
  tail from_here() const { return {end_}; }

 private:
  link* first_ = nullptr;
  link** end_ = &first_;
};

}  // namespace fancy::detail
