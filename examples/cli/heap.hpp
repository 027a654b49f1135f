#pragma once

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace hrtfup::cli {

/// A third of a run can go on the system's handing out 4 kB pages, and taking them back. So the
/// heap keeps what is freed, and its first gigabyte, which costs nothing until it is used, asks for
/// huge pages. That is for a program to decide, and not for the library.
inline void speed_up_heap() {
#ifdef __GLIBC__
  rlimit addresses{};
  if (getrlimit(RLIMIT_AS, &addresses) != 0 || addresses.rlim_cur != RLIM_INFINITY) return;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;
  constexpr std::size_t bytes = std::size_t{1} << 30U;
  if (void* const start = std::aligned_alloc(huge_page_bytes, bytes)) {
    madvise(start, bytes, MADV_HUGEPAGE);
    std::free(start);
  }
#endif
}

}  // namespace hrtfup::cli
