#pragma once

#include <algorithm>
#include <chrono>

namespace hrtfup::detail {

/// OpenMP's threads wait for each other by spinning. Where other programs leave them only one core,
/// each loop then takes a time slice of the scheduler, however short it is. So after two loops that
/// one thread would have finished sooner, that thread runs short loops alone for a while.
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
    if (lost < least_stall) return;
    if (now - lost - last_stall_ < close) {
      until_ = now + std::min<Clock::duration>(patience * lost, longest);
      last_stall_ = {};
    } else {
      last_stall_ = now;  // one alone may be a thread that had to wake
    }
  }

 private:
  static constexpr std::chrono::milliseconds least_stall{1};
  static constexpr std::chrono::milliseconds close{10};
  static constexpr std::chrono::milliseconds longest{500};
  static constexpr int patience = 32;

  Clock::time_point last_stall_;
  Clock::time_point until_;
};

}  // namespace hrtfup::detail
