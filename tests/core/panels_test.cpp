#include <hrtfup/nn/layers.hpp>

#include "support/gradients.hpp"

namespace hrtfup::test {
namespace {

using CpuTensor = Tensor<float, backend::Cpu>;

/// Their sums are exact, in whatever order they are taken.
std::vector<float> small_integers(Index count, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.below(7) - 3);
  return values;
}

TEST_CASE("a weight in panels convolves like a whole one") {
  const NoGradient no_gradient;
  Random random(1);
  for (const Window window : {Window{1}, Window{3, 1, 1}, Window{4, 2, 1}, Window{5, 3, 2, 2}}) {
    for (const auto& [in, out] : {std::pair<Index, Index>{1400, 96}, {256, 544}, {45, 2944}}) {
      const Shape shape{window.kernel, in, out};
      const auto values = small_integers(shape.size(), random);
      const CpuTensor whole(shape, values);
      const auto panels = in_panels<float, backend::Cpu>(shape, values);
      REQUIRE(panels.shape()[-4] > 1);
      CHECK(joined(panels).to_host() == values);
      for (const Index length : {5, 18, 90}) {
        INFO(text(shape, " at a length of ", length));
        const CpuTensor x({1, length, in}, small_integers(length * in, random));
        CHECK(convolve(x, panels, window).to_host() == convolve(x, whole, window).to_host());
        CHECK(convolve_transposed(x, panels, window).to_host() ==
              convolve_transposed(x, whole, window).to_host());
        if (in % 2 != 0) continue;
        const std::vector maps{slice(x, -1, 0, in / 2), slice(x, -1, in / 2, in / 2)};
        CHECK(convolve(maps, panels, window).to_host() == convolve(x, whole, window).to_host());
      }
    }
  }
}

TEST_CASE_TEMPLATE("a stored layer holds panels, yet stores and differentiates as before", Layer,
                   nn::Conv1d<float, backend::Cpu>, nn::ConvTranspose1d<float, backend::Cpu>) {
  const Window window{4, 2, 1};
  Random random(2);
  NamedTensors<float, backend::Cpu> fresh;
  const Layer fresh_layer(Scope(fresh, random), 258, 128, window);
  Safetensors file;
  store_weights(fresh, "", file);

  NamedTensors<float, backend::Cpu> stored;
  const Layer stored_layer(Scope(stored, file, ""), 258, 128, window);
  REQUIRE(stored.at("weight").shape()[-4] > 1);
  Safetensors again;
  store_weights(stored, "", again);
  CHECK(again.bytes() == file.bytes());

  auto x = random_tensor<backend::Cpu, float>({2, 8, 258}, random);
  const auto input_gradient = [&](const Layer& layer) {
    x.clear_gradient();
    backward(mean(layer(x), fn::Square{}));
    return x.gradient().to_host();
  };
  CHECK(input_gradient(stored_layer) == input_gradient(fresh_layer));
  CHECK(joined(stored.at("weight").gradient()).to_host() ==
        fresh.at("weight").gradient().to_host());
}

}  // namespace
}  // namespace hrtfup::test
