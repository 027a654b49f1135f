#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <hrtfup/backend/cpu.hpp>
#include <hrtfup/hrtf/pipeline.hpp>
#include <hrtfup/models/harmonic_transform.hpp>
#include <hrtfup/models/hrtfformer_network.hpp>
#include <hrtfup/models/layout_regression.hpp>

namespace hrtfup {

/// HRTFformer for one layout. Upsampling changes nothing in it, so threads may share one.
///
///     const auto model = hrtfup::HRTFformer<>::load("hrtfformer-lap3.safetensors");
///     const hrtfup::HrirSet dense = model.upsample(sparse);
template <class T = float, class B = backend::Cpu>
class HRTFformer : public Storable<HRTFformer<T, B>> {
 public:
  static constexpr const char* architecture = "hrtfformer";

  /// The linear parts fitted to `population`, which shares one grid, and a network at random.
  HRTFformer(const HrtfformerSizes& sizes, const std::vector<Hrtf>& population,
             const Directions& layout, Random& random)
      : sizes_(checked(sizes)),
        frame_(population, layout),
        itd_(population, frame_),
        network_(Scope(weights_, random), sizes_) {
    if (sizes_.skip) skip_.emplace(population, frame_);
  }

  explicit HRTFformer(const ModelFile& file)
      : sizes_(checked(file.expect(architecture).description<HrtfformerSizes>("sizes"))),
        frame_(file),
        itd_(file, frame_),
        network_(Scope(weights_, file.arrays, "network."), sizes_),
        record_(TrainingRecord::from(file)) {
    if (sizes_.skip) skip_.emplace(file, frame_);
  }

  /// The input's directions must be close to `frame().layout()`. Its rate, length and level are
  /// free.
  [[nodiscard]] HrirSet upsample(const HrirSet& sparse, const Directions& targets = grid("5deg"),
                                 const Notify& notify = {}) const {
    const auto method = [this](const Measurements& measured) { return estimate(measured); };
    return upsample_with("HRTFformer", method, sparse, targets, notify);
  }

  /// The listener on the training grid.
  [[nodiscard]] Hrtf estimate(const Measurements& measured) const {
    const NoGradient no_gradient;
    [[maybe_unused]] const typename B::Workspace workspace;
    const auto deviation =
        frame_.deviation(frame_.match(measured.on_model_axis), measured.trusted_bins());
    const MatrixF input = coefficients(deviation.hrtf);
    const auto learnt =
        forward(Tensor<T, B>::from({1, input.rows(), input.cols()}, elements(input)), Mode::infer)
            .to_host();
    const MatrixF dense = baseline_db(deviation) +
                          Matrix<T>::Map(learnt.data(), frame_.mean().size(), hrtfformer::channels)
                              .template cast<float>();
    return {frame_.grid(),
            {dense.leftCols(model_axis::bins), dense.rightCols(model_axis::bins)},
            frame_.mean().itd_us + itd_(deviation.hrtf)};
  }

  /// The network's input: [input coefficients, 256].
  [[nodiscard]] MatrixF coefficients(const Hrtf& deviation) const {
    // A deviation is scaled to about 1, where the first attention's softmax has not saturated.
    const MatrixF seen = sizes_.skip
                             ? MatrixF(0.1F * deviation.table())
                             : deviation.table() + frame_.mean().select(frame_.rows()).table();
    return product(to_coefficients_, seen.middleCols(0, hrtfformer::channels));
  }

  /// What the network's output is added to: [grid, 256].
  [[nodiscard]] MatrixF baseline_db(const LayoutFrame::Deviation& deviation) const {
    MatrixF dense =
        MatrixF::Constant(frame_.mean().size(), hrtfformer::channels, deviation.level_db);
    if (skip_) {
      dense.leftCols(model_axis::bins) += frame_.mean().magnitude_db[left_ear];
      dense.rightCols(model_axis::bins) += frame_.mean().magnitude_db[right_ear];
      skip_->add_to(dense, deviation.hrtf);
    }
    return dense;
  }

  /// The network and the inverse transform: [batch, input coefficients, 256] → [batch, grid, 256].
  [[nodiscard]] Tensor<T, B> forward(const Tensor<T, B>& input, Mode mode) const {
    return to_grid_(network_(input, mode));
  }

  [[nodiscard]] ModelFile to_file() const {
    ModelFile file(architecture);
    file.describe("sizes", sizes_);
    record_.store(file);
    frame_.store(file);
    itd_.store(file);
    if (skip_) skip_->store(file);
    store_weights(weights_, "network.", file.arrays);
    return file;
  }

  [[nodiscard]] const HrtfformerSizes& sizes() const { return sizes_; }
  [[nodiscard]] const LayoutFrame& frame() const { return frame_; }
  /// A loaded model's large ones lie in panels; see core/panels.hpp.
  [[nodiscard]] const NamedTensors<T, B>& weights() const { return weights_; }
  [[nodiscard]] const TrainingRecord& record() const { return record_; }
  void set_record(TrainingRecord record) { record_ = std::move(record); }

 private:
  static HrtfformerSizes checked(const HrtfformerSizes& sizes) {
    sizes.check();
    return sizes;
  }

  HrtfformerSizes sizes_;
  LayoutFrame frame_;
  ItdRegression itd_;
  std::optional<LinearSkip> skip_;
  NamedTensors<T, B> weights_;
  hrtfformer::Network<T, B> network_;
  TrainingRecord record_;
  MatrixF to_coefficients_ =
      harmonic_fit(frame_.layout(), sizes_.input_order).template cast<float>();
  HarmonicTransform<T, B> to_grid_ =
      HarmonicTransform<T, B>::to(frame_.grid(), HrtfformerSizes::output_order);
};

}  // namespace hrtfup
