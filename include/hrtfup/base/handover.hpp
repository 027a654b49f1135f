#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include <hrtfup/base/parallel.hpp>

/// Cores differ in speed, most of all on a shared host. So a thread that has finished its task asks
/// the others for a part of theirs. The owner does the splitting, so a task needs no lock.
namespace hrtfup {

/// Where one thread hears such requests. Each has a line of the cache to itself.
template <class Task>
class alignas(64) Handover {
 public:
  /// For the owner, which must `close` when it ends.
  void open() { asker_.store(nullptr); }

  [[nodiscard]] bool is_asked() const { return asker_.load(std::memory_order_relaxed) != nullptr; }

  /// Only while it `is_asked`.
  void give(const Task& part) {
    Request* const request = asker_.exchange(nullptr);
    request->part = part;
    request->is_answered.store(true);
  }

  void close() {
    if (Request* const request = asker_.exchange(&closed)) request->is_answered.store(true);
  }

  /// For any other thread. Waits until the owner gives a part or closes.
  std::optional<Task> ask() {
    Request request;
    if (Request* none = nullptr; !asker_.compare_exchange_strong(none, &request)) return {};
    while (!request.is_answered.load()) std::this_thread::yield();
    return std::move(request.part);
  }

 private:
  struct Request {
    std::optional<Task> part;
    std::atomic<bool> is_answered{false};
  };

  static inline Request closed;  ///< Stands in for an asker, which keeps real ones out.

  std::atomic<Request*> asker_{&closed};
};

/// Calls `run(Handover<Task>&)` on each task, and on each part that one gives away.
template <class Task>
void parallel_tasks(std::span<Task> tasks) {
  std::vector<Handover<Task>> handovers(chunk_count(std::ssize(tasks)));
  const Index threads = std::ssize(handovers);
  parallel_kernel(std::ssize(tasks), [&](Chunk chunk) {
    Handover<Task>& own = handovers[chunk.number];
    for (Task& task : tasks.subspan(chunk.begin, chunk.size())) task.run(own);
    for (Index other = 1; other < threads; ++other) {
      while (auto part = handovers[(chunk.number + other) % threads].ask()) part->run(own);
    }
  });
}

/// For work that comes in pieces already: calls `body(piece)` on each. A thread starts with its own
/// chunk of them, which it may find in its cache, and then takes those that others have not begun.
template <class Body>
void parallel_pieces(Index pieces, const Body& body) {
  struct alignas(64) Taken {
    std::atomic<Index> count{0};
  };
  std::vector<Taken> taken(chunk_count(pieces));
  const Index threads = std::ssize(taken);
  parallel_kernel(pieces, [&](Chunk own) {
    for (Index other = 0; other < threads; ++other) {
      const Chunk chunk = Chunk::of(pieces, threads, (own.number + other) % threads);
      std::atomic<Index>& count = taken[chunk.number].count;
      for (Index next = count++; next < chunk.size(); next = count++) body(chunk.begin + next);
    }
  });
}

}  // namespace hrtfup
