#include <thread>

#include <hrtfup/base/parallel.hpp>

#include "support/checks.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE("a loop within a loop has one thread, and the next loop has all") {
  const int threads = thread_count();
  std::vector<int> within(7);
  parallel_for(7, [&](Index item) { within[item] = thread_count(); });
  CHECK(within == std::vector(7, 1));
  CHECK(thread_count() == threads);
}

TEST_CASE("a thread that works alone takes the chunks that all would have taken") {
  const int threads = thread_count();
  const auto split = [&] {
    std::vector<std::pair<Index, std::thread::id>> taken(chunk_count(100));
    parallel_kernel(100, [&](Chunk chunk) {
      taken[chunk.number] = {chunk.end * thread_count(), std::this_thread::get_id()};
    });
    return taken;
  };
  auto expected = split();
  for (auto& [end, thread] : expected) thread = std::this_thread::get_id();
  auto& contention = detail::Contention::of_this_thread();
  const auto later = detail::Contention::Clock::now() + std::chrono::hours(1);
  for (int stall = 0; stall < 2; ++stall) contention.note(later, std::chrono::seconds(1));
  CHECK(split() == expected);
  contention = {};
  CHECK(thread_count() == threads);
}

TEST_CASE("a thread works alone only after two stalls in a row, and not for long") {
  using namespace std::chrono_literals;
  const detail::Contention::Clock::time_point now(1h);
  detail::Contention contention;
  contention.note(now - 1s, 4ms);
  contention.note(now, 4ms);
  contention.note(now, 200us);
  CHECK_FALSE(contention.lasts_at(now));
  contention.note(now, 4ms);
  CHECK(contention.lasts_at(now + 40ms));
  for (int stall = 0; stall < 2; ++stall) contention.note(now, 10min);
  CHECK_FALSE(contention.lasts_at(now + 1s));
}

}  // namespace
}  // namespace hrtfup::test
