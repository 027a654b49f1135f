#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hrtfup/base/index.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace hrtfup::backend {

/// The memory half of the backends that run on the host.
class HostMemory {
 public:
  /// Keeps its thread's freed blocks until it ends. Each training step asks for the same sizes,
  /// and fresh pages from the system cost more than most kernels that fill them.
  class Workspace {
   public:
    Workspace() : outer_(std::exchange(current(), this)) {}
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace() {
      current() = outer_;
      for (const auto& [bytes, blocks] : spare_) {
        for (void* block : blocks) ::operator delete(block, alignment(bytes));
      }
    }

   private:
    friend HostMemory;

    static Workspace*& current() {
      static thread_local Workspace* workspace = nullptr;
      return workspace;
    }

    Workspace* outer_;
    std::unordered_map<std::size_t, std::vector<void*>> spare_;  ///< By size; the newest last.
  };

  template <class T>
  static std::shared_ptr<T> allocate(Index count) {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    return {static_cast<T*>(acquire(bytes)), [bytes](T* block) { release(block, bytes); }};
  }

  template <class T>
  static void upload(T* memory, std::span<const T> host) {
    std::copy(host.begin(), host.end(), memory);
  }

  template <class T>
  static void download(std::span<T> host, const T* memory) {
    std::copy_n(memory, host.size(), host.begin());
  }

 private:
  static constexpr std::size_t cache_line = 64;
  static constexpr std::size_t huge_page = std::size_t{1} << 21U;

  static std::align_val_t alignment(std::size_t bytes) {
    return std::align_val_t{bytes < huge_page ? cache_line : huge_page};
  }

  static void* acquire(std::size_t bytes) {
    if (Workspace* workspace = Workspace::current()) {
      if (auto& spare = workspace->spare_[bytes]; !spare.empty()) {
        void* const block = spare.back();  // it may still be in the cache
        spare.pop_back();
        return block;
      }
    }
    void* const block = ::operator new(bytes, alignment(bytes));
#ifdef __linux__
    // A product walks down the columns of its weights, which would take a small page per row.
    if (bytes >= huge_page) madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
  }

  static void release(void* block, std::size_t bytes) {
    if (Workspace* workspace = Workspace::current()) {
      workspace->spare_[bytes].push_back(block);
    } else {
      ::operator delete(block, alignment(bytes));
    }
  }
};

}  // namespace hrtfup::backend
