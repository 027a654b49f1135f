#pragma once

#include <utility>
#include <vector>

#include <hrtfup/backend/cpu.hpp>
#include <hrtfup/hrtf/pipeline.hpp>
#include <hrtfup/models/upsampler/lower_cap.hpp>
#include <hrtfup/models/upsampler/plan.hpp>
#include <hrtfup/models/upsampler/refinement.hpp>
#include <hrtfup/models/upsampler/screening.hpp>
#include <hrtfup/models/upsampler/trust.hpp>

namespace hrtfup {

/// The default model. It takes any directions, clean or noisy, at any rate, length, level and
/// equalisation. Upsampling changes nothing in it, so threads may share one.
///
///     const auto model = hrtfup::Upsampler<>::load("default.safetensors");
///     const hrtfup::HrirSet dense = model.upsample(sparse);
///
/// The refining network runs on `B`, and the prior always on the host.
template <class T = float, class B = backend::Cpu>
class Upsampler : public Storable<Upsampler<T, B>> {
 public:
  static constexpr const char* architecture = "default";

  /// With a refiner that changes nothing until it is trained.
  Upsampler(upsampler::Prior prior, Random& random)
      : prior_(std::move(prior)), refiner_(Scope(weights_, random)) {}

  explicit Upsampler(const ModelFile& file)
      : prior_(upsampler::Prior::from(file.expect(architecture))),
        refiner_(Scope(weights_, file.arrays, "refiner.")),
        record_(TrainingRecord::from(file)) {}

  [[nodiscard]] HrirSet upsample(const HrirSet& sparse, const Directions& targets = grid("5deg"),
                                 const Notify& notify = {}) const {
    return upsample_with_uncertainty(sparse, targets, notify).responses;
  }

  [[nodiscard]] Upsampled upsample_with_uncertainty(const HrirSet& sparse,
                                                    const Directions& targets = grid("5deg"),
                                                    const Notify& notify = {}) const {
    using namespace upsampler;
    Measurements measured = measure(without_silence(sparse, notify), notify);
    check_size(std::ssize(targets), measured.taps);
    const auto [posterior, kept] = condition(prior_, measured, notify);
    auto [estimate_db, error_db, itd_us] = refine(refiner_, prior_, posterior);
    lift_south_pole(*prior_.nodes, estimate_db, error_db);

    const Hrtf estimate = at_nodes(estimate_db, with_smooth_cap(*prior_.nodes, std::move(itd_us)));
    const Directions certain =
        pick(measured.directions(), rows_keeping(kept, Kept::all, Kept::all));
    measured.on_own_bins = anchors(estimate, measured, kept);

    Upsampled result{responses_of("the default model", estimate, measured, targets)};
    const Directions& used = posterior.seen().values.directions;
    const MatrixF summary =
        prior_.nodes->kriging()(summarise_errors(error_db, measured.trusted_bins()), targets);
    result.uncertainty = uncertainty_at(targets, summary, used, certain);
    tell(notify, describe_trust(result.uncertainty, used));
    return result;
  }

  /// Which directions to measure, the most useful first.
  [[nodiscard]] Directions plan(const PlanRequest& request) const {
    return upsampler::plan(prior_, request);
  }

  /// The mean listener of the first training database, on the models' axis.
  [[nodiscard]] Hrtf population_mean() const { return prior_.mean_listener(); }

  [[nodiscard]] ModelFile to_file() const {
    ModelFile file(architecture);
    record_.store(file);
    prior_.store(file);
    store_weights(weights_, "refiner.", file.arrays);
    return file;
  }

  [[nodiscard]] const upsampler::Refiner<T, B>& refiner() const { return refiner_; }
  [[nodiscard]] const NamedTensors<T, B>& weights() const { return weights_; }
  [[nodiscard]] const TrainingRecord& record() const { return record_; }
  void set_record(TrainingRecord record) { record_ = std::move(record); }

 private:
  [[nodiscard]] Hrtf at_nodes(const MatrixF& ears_by_turns_db, Eigen::VectorXf itd_us) const {
    const auto both = MatrixF::Map(ears_by_turns_db.data(), itd_us.size(), 2 * upsampler::bins);
    return {prior_.nodes->directions(),
            {both.leftCols(upsampler::bins), both.rightCols(upsampler::bins)},
            std::move(itd_us)};
  }

  upsampler::Prior prior_;
  NamedTensors<T, B> weights_;
  upsampler::Refiner<T, B> refiner_;
  TrainingRecord record_;
};

}  // namespace hrtfup
