#pragma once

#include <algorithm>
#include <chrono>

namespace hrtfup::detail {

/// OpenMP's threads wait for each other by spinning. Where other programs leave them only one core,
/// each loop then takes a time slice of the scheduler, however short it is. So after a loop that
/// one thread would have finished sooner, that thread works alone for a while.
class Contention {
 public:
  using Clock = std::chrono::steady_clock;

  static Contention& of_this_thread() {
    static thread_local Contention own;
    return own;
  }

  [[nodiscard]] bool lasts_at(Clock::time_point now) const { return now < until_; }

  /// `lost` is how much longer a loop took than its chunks together.
  void note(Clock::time_point now, Clock::duration lost) {
    if (lost > waking) until_ = now + std::min<Clock::duration>(patience * lost, longest);
  }

 private:
  static constexpr std::chrono::milliseconds waking{1};  ///< What a sleeping thread may take.
  static constexpr std::chrono::milliseconds longest{250};
  static constexpr int patience = 16;

  Clock::time_point until_;
};

}  // namespace hrtfup::detail
