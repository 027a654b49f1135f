#include <hrtfup/eval/localisation.hpp>
#include <hrtfup/io/database_reader.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/listeners.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE("normals drawn together are those drawn one by one") {
  Random together(1);
  Random singly(1);
  for (const double value : hrtfup::detail::many_normals(101, together))
    CHECK(std::abs(value - singly.normal()) < 1e-12);
  CHECK(together.uniform() == singly.uniform());
}

TEST_CASE("polar errors count as Middlebrooks defined them") {
  PolarErrors errors;
  const auto add = [&](const Direction& source, const Direction& response) {
    errors.add(source.vector(), response.vector());
  };
  add({0, 0}, {0, 30});
  add({180, 20}, {180, -20});  // 40° onwards, across the seam behind
  CHECK(errors.scores().polar_accuracy_deg == doctest::Approx(35));
  add({0, 10}, {180, 10});  // front for back
  add({0, 0}, {140, 0});    // too far to the side to count
  CHECK(errors.scores().polar_rms_deg == doctest::Approx(std::sqrt((900 + 1600) / 2.0)));
  CHECK(errors.scores().quadrant_errors_percent == doctest::Approx(100 / 3.0));
}

TEST_CASE("motor noise has the mean of a von Mises-Fisher distribution") {
  Random random(1);
  const Direction aim{70, 50};
  const double kappa = 1 / std::pow(radians(30), 2);
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (int draw = 0; draw < 20000; ++draw) mean += scattered(aim, 30, random) / 20000;
  CHECK((mean - (1 / std::tanh(kappa) - 1 / kappa) * aim.vector()).norm() < 0.01);
  CHECK(scattered(aim, 0.1, random).norm() == doctest::Approx(1));
}

TEST_CASE("auditory features ignore a filter that all directions share") {
  HrirSet set = made_up_listener(1, even_grid(10));
  const MatrixD before = auditory_features(set);
  CHECK(before.cols() == 58);
  for (MatrixD& ear : set.ears) {
    const MatrixD dry = ear;
    ear.rightCols(255) += 0.5 * dry.leftCols(255);
    ear.col(0) += 0.5 * dry.col(255);
    ear *= 7;
  }
  CHECK(largest_gap(before, auditory_features(set)) < 1e-3);
  CHECK(perceived_itd(-32.5) == doctest::Approx(-std::log(1.095) / 0.095));
}

TEST_CASE("a virtual listener finds sources with their own ears, and not with reversed ones") {
  const HrirSet own = made_up_listener(1, even_grid(200));
  const LocalisationOptions keen{
      .spectral_noise_db = 0.3, .prior_deg = 1000, .motor_deg = 0, .repetitions = 4};
  const VirtualListener listener(own, keen);
  CHECK(listener.own_scores().polar_rms_deg < 15);
  CHECK(listener.own_scores().quadrant_errors_percent < 2);
  CHECK(listener.localise(own).polar_rms_deg == listener.own_scores().polar_rms_deg);

  HrirSet reversed = own;
  for (Direction& each : reversed.directions) each = {180 - each.azimuth_deg, -each.elevation_deg};
  CHECK(listener.localise(reversed).quadrant_errors_percent > 98);

  LocalisationOptions reseeded = keen;
  reseeded.seed = 2;
  CHECK(VirtualListener(own, reseeded).own_scores().polar_rms_deg !=
        listener.own_scores().polar_rms_deg);
}

TEST_CASE("the localisation model refuses what it cannot hear") {
  check_refuses("100 directions", [] { VirtualListener(made_up_listener(1, layout("lap19"))); });
  check_refuses("60° of elevation",
                [] { VirtualListener(made_up_listener(1, rings(angle_range(0, 357, 3), {0}))); });
  check_refuses("cannot hold", [] { VirtualListener(made_up_listener(1, even_grid(100), 16000)); });
}

TEST_CASE("measured: listeners' own HRTFs give about 36° and 9%" * needs_data()) {
  const std::vector<Path> files = sofa_files_in(data_folder() / "sonicom/train");
  double rms_deg = 0;
  double percent = 0;
  for (int each = 0; each < 8; ++each) {
    const VirtualListener listener(read_sofa(files.at(each)), {.repetitions = 10});
    rms_deg += listener.own_scores().polar_rms_deg / 8;
    percent += listener.own_scores().quadrant_errors_percent / 8;
  }
  CHECK(std::abs(rms_deg - 36) < 2);
  CHECK(std::abs(percent - 9) < 2);
}

}  // namespace
}  // namespace hrtfup::test
