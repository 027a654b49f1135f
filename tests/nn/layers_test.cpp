#include <hrtfup/core/repeated_step.hpp>
#include <hrtfup/models/losses.hpp>
#include <hrtfup/nn/adam.hpp>
#include <hrtfup/nn/attention.hpp>
#include <hrtfup/nn/projection.hpp>
#include <hrtfup/nn/token_norms.hpp>

#include "support/gradients.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE_TEMPLATE("layers' gradients match finite differences", B, HRTFUP_BACKENDS) {
  const Shape input{3, 6, 5};
  check_layer<nn::Linear<double, B>, B>(input, 5, 7);
  for (const Window window : {Window{3, 1, 1}, Window{4, 2, 1}, Window{3, 1, 2, 2}, Window{1, 2},
                              Window{3, 2, 0, 2}, Window{2, 3, 1, 2}}) {
    check_layer<nn::Conv1d<double, B>, B>(input, 5, 7, window);
    check_layer<nn::ConvTranspose1d<double, B>, B>(input, 5, 7, window);
  }
  check_layer<nn::Prelu<double, B>, B>(input);
  check_layer<nn::BatchNorm<double, B>, B>(input, 5);
  check_layer<nn::Attention<double, B>, B>(input, 5, 6, nn::AttentionSize{4, 2, 6});
  check_layer<nn::Attention<double, B>, B>(input, 5, 6, nn::AttentionSize{4, 2, 6},
                                           nn::Position::bias);
  check_layer<nn::LayerNorm<double, B>, B>(input, 5);
  check_layer<nn::ProjectionUnit<double, B>, B>(input, 5, 3);
}

TEST_CASE_TEMPLATE("losses' gradients match finite differences", B, HRTFUP_BACKENDS) {
  Random random(1);
  const auto error = random_tensor<B>({2, 12, 6}, random);
  const NeighbourLoss<B> neighbour_loss(even_grid(12));
  check_gradients<B>({error}, [&] { return hrtfformer_loss(error, neighbour_loss); });
  check_gradients<B>({error}, [&] { return nn::scale_tokens(error); });
}

TEST_CASE_TEMPLATE("batch norm infers with the statistics that it has seen", B, HRTFUP_BACKENDS) {
  Random random(2);
  NamedTensors<double, B> tensors;
  const nn::BatchNorm<double, B> norm(Scope(tensors, random), 1);
  const Tensor<double, B> x({2, 1}, std::vector<double>{3, 5});
  CHECK(largest_gap(norm(x, Mode::train).to_host(), std::vector{-1.0, 1.0}) < 1e-4);
  for (int step = 0; step < 200; ++step) norm(x, Mode::train);
  CHECK(norm(x, Mode::infer).to_host()[1] == doctest::Approx(1 / std::sqrt(2.0)).epsilon(1e-4));
}

TEST_CASE_TEMPLATE("batch norm finds a small variance under a large mean", B, HRTFUP_BACKENDS) {
  Random random(2);
  NamedTensors<float, B> tensors;
  const nn::BatchNorm<float, B> norm(Scope(tensors, random), 1);
  const Tensor<float, B> x({2, 1}, std::vector<float>{99'999, 100'001});
  CHECK(largest_gap(norm(x, Mode::train).to_host(), std::vector{-1.0F, 1.0F}) < 1e-4);
}

TEST_CASE_TEMPLATE("replayed steps follow new inputs, rates and shapes", B, HRTFUP_BACKENDS) {
  using Values = Tensor<double, B>;
  const auto losses = [](bool repeats, int& bodies_run) {
    Random random(4);
    NamedTensors<double, B> tensors;
    const nn::ProjectionUnit<double, B> unit(Scope(tensors, random), 3, 2);
    nn::Adam<double, B> adam(tensors, 0.1);
    const auto body = [&](const std::vector<Values>& given) {
      ++bodies_run;
      auto loss = mean(softmax(unit(given[0], Mode::train)), fn::Square{});
      adam.minimise(loss);
      return loss;
    };
    RepeatedStep<double, B> repeat;
    std::vector<double> all;
    for (Index step = 1; step <= 8; ++step) {
      adam.schedule(step, 0.1 / static_cast<double>(step));
      const std::vector given{random_tensor<B>({step <= 4 ? 2 : 3, 4, 3}, random).detached(),
                              Values()};
      all.push_back(repeats ? repeat(given, body) : body(given).item());
    }
    return all;
  };
  int plain_runs = 0;
  int repeated_runs = 0;
  CHECK(largest_gap(losses(true, repeated_runs), losses(false, plain_runs)) < 1e-12);
  CHECK(repeated_runs == (Records<B> ? 4 : plain_runs));
}

TEST_CASE_TEMPLATE("Adam's first step is its rate, and it finds a minimum", B, HRTFUP_BACKENDS) {
  auto x = Tensor<double, B>({2}, std::vector<double>{3, -0.5}).track_gradient();
  nn::Adam<double, B> adam({{"x", x}});
  for (Index step = 1; step <= 400; ++step) {
    adam.schedule(step, 0.1);
    adam.minimise(mean(x, fn::Square{}));
    if (step == 1) CHECK(largest_gap(x.to_host(), std::vector{2.9, -0.4}) < 1e-6);
  }
  CHECK(largest_gap(x.to_host(), std::vector{0.0, 0.0}) < 1e-4);
}

}  // namespace
}  // namespace hrtfup::test
