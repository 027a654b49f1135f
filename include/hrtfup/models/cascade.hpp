#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hrtfup/backend/cpu.hpp>
#include <hrtfup/hrtf/noise_floor.hpp>
#include <hrtfup/hrtf/pipeline.hpp>
#include <hrtfup/models/cascade_networks.hpp>

namespace hrtfup {

namespace cascade {

/// The U-Net, AE-GAN or both, for one layout and one noise. Using it changes nothing in it, so
/// threads may share one.
template <class T, class B>
class Model {
 public:
  /// The linear parts fitted to `population`, which shares one grid, and networks at random.
  /// Without a generator, that grid must be the layout.
  Model(Kind kind, const Sizes& sizes, const std::vector<Hrtf>& population,
        const Directions& layout, const Noise& noise, Random& random)
      : kind_(kind),
        sizes_(sizes.checked()),
        noise_(noise),
        frame_(kind, sizes.skip, population, layout, noise, random),
        networks_(Scope(weights_, random), kind, sizes_, checked_frame()) {}

  Model(Kind kind, const ModelFile& file)
      : kind_(kind),
        sizes_(file.expect(kind.architecture).description<Sizes>("sizes").checked()),
        noise_(stored_noise(file)),
        frame_(kind, sizes_.skip, file),
        networks_(Scope(weights_, file.arrays, "network."), kind, sizes_, checked_frame()),
        record_(TrainingRecord::from(file)) {}

  /// The listener on the training grid.
  [[nodiscard]] Hrtf estimate(const Measurements& measured) const {
    const NoGradient no_gradient;
    [[maybe_unused]] const typename B::Workspace workspace;
    const Hrtf at_layout = frame_.layout().match(measured.on_model_axis);
    const Observation seen = frame_.observe(at_layout, measured.trusted_bins());
    const auto spectra = networks_(Input<T, B>::of({&seen, 1}), Mode::infer).spectra.to_host();
    const Index directions = std::ssize(spectra) / channels;
    Hrtf hrtf = frame_.listener(
        seen, convert<float, T>(Matrix<T>::Map(spectra.data(), directions, channels)));
    if (!kind_.upsamples) hrtf.directions = at_layout.directions;
    return hrtf;
  }

  [[nodiscard]] ModelFile to_file() const {
    ModelFile file(kind_.architecture);
    file.describe("sizes", sizes_);
    file.describe("noise", StoredNoise{name_of(noise_.kind), noise_.snr_db, noise_.mains_hz});
    record_.store(file);
    frame_.store(file);
    store_weights(weights_, "network.", file.arrays);
    return file;
  }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const Noise& noise() const { return noise_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const Networks<T, B>& networks() const { return networks_; }
  /// A loaded model's large ones lie in panels; see core/panels.hpp.
  [[nodiscard]] const NamedTensors<T, B>& weights() const { return weights_; }
  [[nodiscard]] const TrainingRecord& record() const { return record_; }
  void set_record(TrainingRecord record) { record_ = std::move(record); }

 protected:
  /// At `targets`, or without them at the input's own directions. Measured directions are kept
  /// only if both they and the model's training are clean.
  [[nodiscard]] HrirSet responses(const HrirSet& input, const std::optional<Directions>& targets,
                                  const Notify& notify) const {
    Measurements measured = measure(input, notify);
    const Hrtf hrtf = estimate(measured);
    const Directions directions = targets.value_or(measured.directions());
    constexpr double clean_db = 25;  // a rig's reflections hide any noise weaker than this
    constexpr double tolerance_db = 6;
    const double found_db = NoiseSurvey(measured.responses).median_snr_db;
    if (std::min(found_db, noise_.snr_db) < clean_db) {
      measured.on_own_bins = measured.on_own_bins.select({});  // none is trusted, so none is kept
      if (std::abs(found_db - noise_.snr_db) > tolerance_db) {
        tell(notify, kind_.title, " was trained on ", noise_.description(),
             ", but the input has about ", std::lround(found_db),
             " dB; train it on such noise, or use the default model");
      }
    }
    return responses_of(kind_.title, hrtf, measured, directions);
  }

 private:
  struct StoredNoise {
    std::string kind;
    double snr_db;
    double mains_hz;

    NLOHMANN_DEFINE_TYPE_INTRUSIVE(StoredNoise, kind, snr_db, mains_hz)
  };

  static Noise stored_noise(const ModelFile& file) {
    const auto stored = file.description<StoredNoise>("noise");
    return {noise_kind(stored.kind), stored.snr_db, stored.mains_hz};
  }

  [[nodiscard]] const Frame& checked_frame() const {
    require(kind_.upsamples || frame_.layout().rows() == indices(frame_.layout().mean().size()),
            "the grid of a U-Net must be its layout");
    return frame_;
  }

  Kind kind_;
  Sizes sizes_;
  Noise noise_;
  Frame frame_;
  NamedTensors<T, B> weights_;
  Networks<T, B> networks_;
  TrainingRecord record_;
};

/// A cascade of a fixed kind, which can be loaded and saved. The input's directions must be close
/// to the layout that it was trained for; its rate, length and level are free.
template <const Kind& Which, class T, class B>
class ModelOf : public Model<T, B>, public Storable<ModelOf<Which, T, B>> {
 public:
  static constexpr const char* architecture = Which.architecture;

  explicit ModelOf(const ModelFile& file) : Model<T, B>(Which, file) {}

  explicit ModelOf(Model<T, B> model) : Model<T, B>(std::move(model)) {
    require(std::string(this->kind().architecture) == architecture, this->kind().title, " is not ",
            Which.title);
  }

  /// The input's own directions, without their noise.
  [[nodiscard]] HrirSet denoise(const HrirSet& sparse, const Notify& notify = {}) const {
    return this->responses(sparse, std::nullopt, notify);
  }

  [[nodiscard]] HrirSet upsample(const HrirSet& sparse, const Directions& targets = grid("5deg"),
                                 const Notify& notify = {}) const
    requires(Which.upsamples)
  {
    return this->responses(sparse, targets, notify);
  }
};

}  // namespace cascade

/// The Denoisy U-Net alone. It has `denoise`, and no `upsample`.
template <class T = float, class B = backend::Cpu>
using UNet = cascade::ModelOf<cascade::unet, T, B>;

/// The upsampler alone.
template <class T = float, class B = backend::Cpu>
using AEGAN = cascade::ModelOf<cascade::aegan, T, B>;

/// The U-Net, then AE-GAN.
///
///     const auto model = hrtfup::DUNet<>::load("dunet-lap3.safetensors");
///     const hrtfup::HrirSet dense = model.upsample(noisy);
template <class T = float, class B = backend::Cpu>
using DUNet = cascade::ModelOf<cascade::dunet, T, B>;

}  // namespace hrtfup
