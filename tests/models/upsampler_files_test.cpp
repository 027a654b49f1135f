#include <hrtfup/eval/metrics.hpp>

#include "support/checks.hpp"
#include "support/default_model.hpp"
#include "support/listeners.hpp"

namespace hrtfup::test {
namespace {

/// Where the 57 features of the first files are among today's: 12 for each of 4 bins, then 9.
std::vector<Index> first_files_features() {
  std::vector<Index> places;
  for (Index each = 0; each < 57; ++each)
    places.push_back(each / 12 * upsampler::bin_features + each % 12);
  return places;
}

/// The bundled model, cut down to what the first files held.
ModelFile as_first_file() {
  using namespace upsampler;
  ModelFile file = bundled_upsampler().to_file();
  const Index rigs = file.description("sizes").at("rigs");
  const Index nodes = file.arrays.shape("nodes")[-2];
  file.describe("sizes", {{"rigs", rigs}});
  for (Index each = 0; each < 2 * rigs; ++each) {
    const std::string name = text("mean.", each);
    file.put(name, MatrixF(file.matrix(name, nodes, bins + cue_count).leftCols(117)));
  }
  const auto embed = file.arrays.get<float>("refiner.embed.weight", {1, features, 64});
  const MatrixF kept =
      pick_rows<MatrixF>(MatrixF::Map(embed.data(), features, 64), first_files_features());
  file.arrays.put("refiner.embed.weight", {1, 57, 64},
                  std::vector<float>(kept.data(), kept.data() + kept.size()));
  return file;
}

TEST_CASE("a default model from before the contrasts still loads and upsamples") {
  using namespace upsampler;
  const auto first = Upsampler<>::load(as_first_file().arrays.bytes());

  Random random(1);
  const auto all = random.normals<float>(patches * features);
  std::vector<float> known(all.size());
  for (Index position = 0; position < patches; ++position) {
    for (const Index place : first_files_features())
      known[position * features + place] = all[position * features + place];
  }
  const auto correction = [](const Upsampler<>& model, const std::vector<float>& values) {
    const NoGradient no_gradient;
    return model.refiner()(Tensor<float, backend::Cpu>({1, patches, features}, values))
        .correction.to_host();
  };
  CHECK(largest_gap(correction(first, all), correction(bundled_upsampler(), known)) < 1e-5);

  const HrirSet truth = made_up_listener(1, even_grid(60));
  const HrirSet sparse = made_up_listener(1, even_grid(120));
  const HrirSet dense = first.upsample(sparse, truth.directions);
  const Scores scores = evaluate(truth, dense);
  CHECK(scores.lsd_db < 3);
  CHECK(scores.ild_db < 1);
  CHECK(scores.itd_us < 20);
  const HrirSet again = Upsampler<>(first.to_file()).upsample(sparse, truth.directions);
  CHECK(evaluate(dense, again).lsd_db < 0.01);
}

}  // namespace
}  // namespace hrtfup::test
