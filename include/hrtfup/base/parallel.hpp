#pragma once

#include <algorithm>
#include <exception>
#include <vector>

#include <hrtfup/base/contention.hpp>
#include <hrtfup/base/index.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace hrtfup {

/// Threads that a parallel loop started here would use: one inside another, or without OpenMP.
inline int thread_count() {
#ifdef _OPENMP
  return omp_in_parallel() != 0 ? 1 : omp_get_max_threads();
#else
  return 1;
#endif
}

/// Applies to work that the calling thread starts.
inline void set_thread_count([[maybe_unused]] int count) {
#ifdef _OPENMP
  omp_set_num_threads(count);
#endif
}

/// One thread's share [begin, end) of a loop.
struct Chunk {
  Index number;
  Index begin;
  Index end;

  static Chunk of(Index items, Index chunks, Index number) {
    return {number, items * number / chunks, items * (number + 1) / chunks};
  }

  [[nodiscard]] Index size() const { return end - begin; }
};

inline Index chunk_count(Index items) { return std::min<Index>(items, thread_count()); }

namespace detail {

template <class Body>
void call_erased(const void* body, Chunk chunk) {
  (*static_cast<const Body*>(body))(chunk);
}

inline void run_chunks(Index items, [[maybe_unused]] bool is_short, const void* body,
                       void (*call)(const void*, Chunk)) {
  using Clock = Contention::Clock;
  const Index chunks = chunk_count(items);
  if (chunks <= 1) {
    if (items > 0) call(body, Chunk{0, 0, items});
    return;
  }
  struct Outcome {
    Clock::duration time;
    std::exception_ptr error;
  };
  std::vector<Outcome> outcomes(chunks);
  Contention& contention = Contention::of_this_thread();
  const auto start = Clock::now();
#ifdef _OPENMP
#pragma omp parallel for schedule(static, 1) if (!is_short || !contention.lasts_at(start))
#endif
  for (Index number = 0; number < chunks; ++number) {
    set_thread_count(1);  // within this loop, whether or not it got its threads
    const auto own_start = Clock::now();
    try {
      call(body, Chunk::of(items, chunks, number));
    } catch (...) {
      outcomes[number].error = std::current_exception();
    }
    outcomes[number].time = Clock::now() - own_start;
  }
  const auto end = Clock::now();
  auto lost = end - start;
  for (const auto& [time, error] : outcomes) {
    if (error) std::rethrow_exception(error);
    lost -= time;
  }
  contention.note(end, lost);
}

}  // namespace detail

/// Calls `body(Chunk)` once per thread. The split depends on the thread count alone, so results
/// repeat. Of several exceptions, the earliest chunk's is rethrown.
template <class Body>
void parallel_chunks(Index items, const Body& body) {
  detail::run_chunks(items, false, &body, detail::call_erased<Body>);
}

/// The same for a tensor's kernel, of which a network runs thousands. While other programs keep the
/// cores busy, the calling thread takes all of its chunks.
template <class Body>
void parallel_kernel(Index items, const Body& body) {
  detail::run_chunks(items, true, &body, detail::call_erased<Body>);
}

template <class Body>
void parallel_for(Index items, const Body& body) {
  parallel_chunks(items, [&](Chunk chunk) {
    for (Index item = chunk.begin; item < chunk.end; ++item) body(item);
  });
}

/// For large items that have parallel loops inside. With enough of them, each thread takes whole
/// items, which shares out their serial parts too; otherwise all threads work on each in turn.
template <class Body>
void parallel_jobs(Index items, const Body& body) {
  if (items >= 4 * thread_count()) {
    parallel_for(items, body);
  } else {
    for (Index item = 0; item < items; ++item) body(item);
  }
}

}  // namespace hrtfup
