#include <future>

#include <hrtfup/backend/cpu.hpp>
#include <hrtfup/core/convolution.hpp>

#include "support/gradients.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE("a request for work gets a part, or nothing once the owner has closed") {
  Handover<int> handover;
  CHECK_FALSE(handover.ask());
  handover.open();
  const auto asked = [&] {
    auto answer = std::async(std::launch::async, [&] { return handover.ask(); });
    while (!handover.is_asked()) std::this_thread::yield();
    return answer;
  };
  auto first = asked();
  CHECK_FALSE(handover.ask());  // one at a time
  handover.give(7);
  CHECK(first.get() == 7);
  auto second = asked();
  handover.close();
  CHECK_FALSE(second.get());
}

TEST_CASE("other threads take the pieces of one that is held up, and each runs once") {
  constexpr Index pieces = 24;
  detail::Contention::of_this_thread() = {};
  const bool has_help = thread_count() > 1;
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  std::vector<std::atomic<int>> runs(pieces);
  const auto finished = [&] { return std::count(runs.begin(), runs.end(), 1); };
  Index before_first = 0;
  parallel_pieces(pieces, [&](Index piece) {
    if (piece == 0) {
      while (has_help && finished() < pieces - 1 && std::chrono::steady_clock::now() < limit) {
        std::this_thread::yield();
      }
      before_first = finished();
    }
    ++runs[piece];
  });
  CHECK(before_first == (has_help ? pieces - 1 : 0));
  CHECK(finished() == pieces);
}

using Part = backend::cpu::BlockProduct<float>;

/// Runs `whole` while another thread takes all that it is given. Returns how many parts it took.
int run_with_helper(Part whole) {
  Handover<Part> handover;
  std::atomic<bool> is_done = false;
  auto helper = std::async(std::launch::async, [&] {
    int taken = 0;
    for (; !is_done; std::this_thread::yield()) {
      if (auto part = handover.ask()) {
        part->run();
        ++taken;
      }
    }
    return taken;
  });
  whole.run(handover);
  is_done = true;
  return helper.get();
}

void check_unchanged_by_handing_over(const Tensor<float, backend::Cpu>& result,
                                     const backend::Factors<float>& factors) {
  const auto product = backend::cpu::cheapest_form(Combine::add, factors.c, factors.a, factors.b);
  const auto start = result.clone();
  Part(product).run();
  const auto alone = result.to_host();
  int taken = 0;
  for (int trial = 0; trial < 2000 && taken < 6; ++trial) {
    Tensor(result).assign(start);
    taken += run_with_helper(Part(product));
    REQUIRE(result.to_host() == alone);
  }
  CHECK(taken >= 6);
}

TEST_CASE("rows that are handed to another thread get the same bits") {
  Random random(1);
  const auto tensor = [&](const Shape& shape) {
    return random_tensor<backend::Cpu, float>(shape, random);
  };
  for (const Window window : {Window{1}, Window{3, 1, 1}, Window{4, 2, 1}}) {
    const auto x = tensor({3, 100, 600 / window.kernel});
    const auto taps = tensor({window.kernel, x.shape()[-1], 280});
    const auto y = tensor({3, window.positions(100), 280});
    check_unchanged_by_handing_over(y, detail::slide(y.view(), x.view(), taps.view(), window));
    check_unchanged_by_handing_over(taps,
                                    detail::correlate(taps.view(), x.view(), y.view(), window));
  }
}

}  // namespace
}  // namespace hrtfup::test
