#include <hrtfup/models/unet_network.hpp>
#include <hrtfup/train/adversary.hpp>

#include "support/gradients.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE_TEMPLATE("the cascade's layers have the gradients of finite differences", B,
                   HRTFUP_BACKENDS) {
  const Shape input{3, 5, 6};
  check_layer<nn::ChannelAttention<double, B>, B>(input, 6);
  check_layer<nn::ResidualBlock<double, B>, B>(input, 6, 6, 1);
  check_layer<nn::ResidualBlock<double, B>, B>(input, 6, 7, 2);
  check_layer<nn::MinibatchDiscrimination<double, B>, B>({4, 6}, 6, 3, 5);
  check_layer<cascade::Denoiser<double, B>, B>(input, 6, std::array<Index, 3>{4, 5, 3},
                                               nn::Start::random);
  check_layer<cascade::Discriminator<double, B>, B>(
      input, 5, 6, cascade::DiscriminatorSizes{{{4, 1}, {5, 2}}, 6, 3, 2});
}

TEST_CASE_TEMPLATE("the cascade's losses have the gradients of finite differences", B,
                   HRTFUP_BACKENDS) {
  Random random(1);
  const auto a = random_tensor<B>({2, 5, 6}, random);
  const auto b = random_tensor<B>({2, 5, 6}, random);
  check_gradients<B>({a, b}, [&] { return cascade::denoising_loss(a, b); });
  check_gradients<B>({a, b}, [&] { return cascade::channel_cosine_loss(a, b); });
  check_gradients<B>({a, b},
                     [&] { return cascade::loss_if_measured(a) + cascade::loss_if_generated(b); });
}

TEST_CASE_TEMPLATE("ties share a maximum's gradient, and huge logits stay finite", B,
                   HRTFUP_BACKENDS) {
  auto x = Tensor<double, B>({4}, std::vector<double>{-2, -2, -3, -1e4}).track_gradient();
  const auto peak = max_along(-1, x);
  CHECK(peak.item() == -2);
  backward(peak);
  CHECK(x.gradient().to_host() == std::vector{0.5, 0.5, 0.0, 0.0});

  auto logits = Tensor<double, B>({2}, std::vector<double>{1e4, -1e4}).track_gradient();
  const auto loss = cascade::loss_if_generated(logits);
  CHECK(loss.item() == doctest::Approx(5e3));
  backward(loss);
  CHECK(largest_gap(logits.gradient().to_host(), std::vector{0.5, 0.0}) < 1e-12);
}

TEST_CASE_TEMPLATE("the discriminator learns, also to spot a generator that repeats itself", B,
                   HRTFUP_FAST_BACKENDS) {
  Random random(2);
  const auto varied = [&] { return random_tensor<B>({8, 12, 4}, random).detached(); };
  const std::function<Tensor<double, B>()> shifted = [&] {
    return varied() +
           Tensor<double, B>({12, 1}, std::vector{0., 0., 0., 0., 0., 0., 2., 2., 2., 2., 2., 2.});
  };
  const std::function<Tensor<double, B>()> alike = [&] {
    return 0.1 * varied() + random_tensor<B>({1, 12, 4}, random).detached();
  };
  for (const auto& generate : {shifted, alike}) {
    cascade::Adversary<double, B> adversary(12, 4, {{{8, 2}, {8, 2}}, 16, 8, 4}, random);
    double late_loss = 0;
    for (Index step = 1; step <= 600; ++step) {
      adversary.schedule(step, 5e-3);
      const double loss = adversary.learn(varied(), generate()).item();
      if (step > 550) late_loss += loss / 50;
    }
    CHECK(late_loss < std::numbers::ln2);  // half of what guessing scores
    CHECK(adversary.objection(generate()).item() > adversary.objection(varied()).item());
  }
}

}  // namespace
}  // namespace hrtfup::test
