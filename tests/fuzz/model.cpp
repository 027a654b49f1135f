// What a model makes of its file. The input is a list of edits to a tiny sound model, which is then
// loaded.
#include <cstdint>

#include <fuzzer/FuzzedDataProvider.h>

#include <hrtfup/backend/reference.hpp>
#include <hrtfup/models/hrtfformer.hpp>
#include <hrtfup/models/upsampler.hpp>

#include "support/listeners.hpp"

namespace {

using namespace hrtfup;
using Former = HRTFformer<float, backend::Reference>;
using Default = Upsampler<float, backend::Reference>;

Directions corners() { return rings({0, 90, 180, 270}, {-90, 0, 90}); }

ModelFile tiny_former() {
  HrtfformerSizes sizes = HrtfformerSizes::of(Preset::compact, 3);
  sizes.encoder_widths.fill(2);
  sizes.heads = sizes.groups = sizes.projection_stages = 1;
  sizes.head_size = sizes.latent_hidden = sizes.latent = sizes.decoder_width = 2;
  Random random(1);
  const auto listener = [](int seed) { return analyse(test::made_up_listener(seed, corners())); };
  std::vector<Hrtf> population{listener(1), listener(2)};
  for (Hrtf& each : population) {
    for (MatrixF& ear : each.magnitude_db) ear = MatrixF(ear.rightCols(model_axis::bins));
  }
  return Former(sizes, population, layout("lap3"), random).to_file();
}

ModelFile tiny_default() {
  upsampler::Prior prior;
  prior.nodes = std::make_shared<upsampler::Nodes>(corners());
  const Index count = prior.nodes->size();
  prior.rig_means.assign(2, MatrixF::Zero(count, upsampler::bins + upsampler::cue_count));
  prior.itd.factors.setOnes(count, 1);
  prior.itd.variance.setConstant(count, 1, 2);
  prior.contrasts.fill(prior.itd);
  for (auto& layer : prior.spectra) layer.assign(upsampler::bands().size(), prior.itd);
  Random random(1);
  return Default(prior, random).to_file();
}

void edit(ModelFile& file, FuzzedDataProvider& input) {
  if (input.ConsumeBool()) {
    auto& metadata = file.arrays.metadata;
    const auto number = input.ConsumeIntegralInRange<Index>(0, std::ssize(metadata) - 1);
    std::string& value = std::next(metadata.begin(), number)->second;
    const auto at = input.ConsumeIntegralInRange<std::size_t>(0, value.size());
    const auto dropped = input.ConsumeIntegralInRange<std::size_t>(0, 8);
    value.replace(at, dropped, input.ConsumeRandomLengthString(16));
    return;
  }
  const std::string name = input.PickValueInArray(
      {"grid", "nodes", "mean", "mean.0", "itd", "itd.steps", "itd.variance", "contrast.0.steps",
       "spectra.0.0.steps", "spectra.0.1.variance", "spectra.1.1.steps"});
  const Shape shape = input.ConsumeBool() ? file.arrays.shape(name)
                                          : Shape{input.ConsumeIntegralInRange<Index>(1, 8),
                                                  input.ConsumeIntegralInRange<Index>(1, 4)};
  const auto value = std::bit_cast<float>(input.ConsumeIntegral<std::uint32_t>());
  if (name == "grid" || name == "nodes") {
    file.arrays.put(name, shape, std::vector<double>(shape.size(), value));
  } else {
    file.arrays.put(name, shape, std::vector<float>(shape.size(), value));
  }
}

template <class Model>
void edit_and_load(ModelFile file, FuzzedDataProvider& input) {
  do edit(file, input);
  while (input.remaining_bytes() > 0);
  (void)Model::load(file.arrays.bytes());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ModelFile former = tiny_former();
  static const ModelFile usual = tiny_default();
  FuzzedDataProvider input(data, size);
  try {
    if (input.ConsumeBool()) {
      edit_and_load<Former>(former, input);
    } else {
      edit_and_load<Default>(usual, input);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
