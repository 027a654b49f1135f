#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include <hrtfup/hrtf/analysis.hpp>

/// Tests what a set's labels say against what its signals say. Every `Hrtf` here is on the models'
/// axis. Noise can move an ITD by a millisecond, and unequal microphones move the level, so a label
/// is doubted only where both cues are against it.
namespace hrtfup {

/// The cues to one direction's side. All are positive on the left.
struct SideCues {
  static constexpr double largest_itd_us = 700;

  double leftness;  ///< By its label: the sine of the angle from the median plane.
  double itd_us;    ///< Held to what a head can cause.
  double ild_db;    ///< The mean from 1 to 10 kHz.

  static SideCues of(const Hrtf& hrtf, Index row, Index trusted_bins) {
    constexpr Index first = 5;
    const Index count = std::min<Index>(trusted_bins, 58) - first;
    const auto level_db = [&](int ear) {
      return mean_in_row(hrtf.magnitude_db[ear], row, first, count);
    };
    return {hrtf.directions[row].vector().y(),
            std::clamp<double>(hrtf.itd_us[row], -largest_itd_us, largest_itd_us),
            level_db(left_ear) - level_db(right_ear)};
  }

  /// The ITD is 200 µs from Woodworth's for the label, and the level errs the same way, 4.5 dB
  /// past the 8 to 28 dB times `leftness` that heads give.
  [[nodiscard]] bool contradict_label() const {
    const double expected_us = 270 * (std::asin(std::clamp(leftness, -1.0, 1.0)) + leftness);
    const double least_db = std::min(8 * leftness, 28 * leftness);
    const double most_db = std::max(8 * leftness, 28 * leftness);
    return (itd_us > expected_us + 200 && ild_db > most_db + 4.5) ||
           (itd_us < expected_us - 200 && ild_db < least_db - 4.5);
  }
};

/// Both cues fitted as a multiple of `leftness`, which gives their values at 90° to the left. None
/// if the directions lie too close to the median plane: less than one at 15° from it.
inline std::optional<SideCues> cues_at_left(const Hrtf& hrtf, Index trusted_bins) {
  SideCues sum{0, 0, 0};
  for (Index row = 0; row < hrtf.size(); ++row) {
    const auto cues = SideCues::of(hrtf, row, trusted_bins);
    sum.leftness += cues.leftness * cues.leftness;
    sum.itd_us += cues.leftness * cues.itd_us;
    sum.ild_db += cues.leftness * cues.ild_db;
  }
  if (sum.leftness < 0.06) return std::nullopt;
  return SideCues{1, sum.itd_us / sum.leftness, sum.ild_db / sum.leftness};
}

/// Refuses a set in which sources on the left reach the right ear earlier and louder, or so much
/// louder that a missing or noisy ITD cannot speak against it.
inline void check_sides(const Hrtf& hrtf, Index trusted_bins) {
  const auto left = cues_at_left(hrtf, trusted_bins);
  const bool is_mirrored = left && left->ild_db < (left->itd_us < -200 ? 0 : -12);
  require(
      !is_mirrored,
      "left and right are mirrored: sources labelled as on the left are heard on the right. ",
      "If the azimuths run clockwise, use --mirror; if the channels are swapped, swap them back");
}

/// The rows whose sound comes from another side than their direction says. Below −15° a shoulder
/// may shade the far ear, so only cues for the wrong side count. Below −50° the whole body is in
/// the way, and either ear may hear first.
inline std::vector<Index> contradicting_labels(const Hrtf& hrtf, Index trusted_bins) {
  std::vector<Index> rows;
  for (Index row = 0; row < hrtf.size(); ++row) {
    const double elevation_deg = hrtf.directions[row].elevation_deg;
    const auto cues = SideCues::of(hrtf, row, trusted_bins);
    const bool shaded = elevation_deg < -15 && cues.leftness * cues.ild_db > 2;
    if (elevation_deg >= -50 && !shaded && cues.contradict_label()) rows.push_back(row);
  }
  return rows;
}

/// Both ears' levels in bands of 1.4 kHz up to 15.5 kHz, too wide for a notch to matter:
/// [directions, 2 × bands].
inline MatrixD broad_band_levels_db(const Hrtf& hrtf, Index trusted_bins) {
  constexpr Index first = 2;
  constexpr Index width = 8;
  const Index bands = (std::min<Index>(trusted_bins, 90) - first) / width;
  MatrixD levels_db(hrtf.size(), 2 * bands);
  for (Index row = 0; row < hrtf.size(); ++row) {
    for (Index column = 0; column < levels_db.cols(); ++column) {
      const float* const band_db =
          &hrtf.magnitude_db[column / bands](row, first + column % bands * width);
      double power = 0;
      for (Index bin = 0; bin < width; ++bin) power += std::pow(10.0, band_db[bin] / 10);
      levels_db(row, column) = 10 * std::log10(power / width);
    }
  }
  return levels_db;
}

/// The rows whose spectrum is far from five of their six nearest neighbours', while those agree
/// with each other. Each direction must appear once. One with fewer than six within 25° is not
/// judged.
inline std::vector<Index> contradicting_neighbours(const Hrtf& hrtf, Index trusted_bins) {
  constexpr Index count = 6;
  const MatrixD levels_db = broad_band_levels_db(hrtf, trusted_bins);
  const auto distance_db = [&](const Neighbour& a, const Neighbour& b) {
    double squares = 0;
    for (Index band = 0; band < levels_db.cols(); ++band) {
      squares += std::pow(levels_db(a.index, band) - levels_db(b.index, band), 2);
    }
    return std::sqrt(squares / static_cast<double>(levels_db.cols()));
  };
  const NeighbourSearch search(hrtf.directions);
  std::vector<Index> rows;
  for (Index row = 0; row < hrtf.size(); ++row) {
    const auto near = search.nearest(hrtf.directions[row], count + 1, 25);  // itself first
    if (std::ssize(near) <= count) continue;
    std::array<double, count> own_db{};
    Eigen::VectorXd mutual_db(count * (count - 1) / 2);
    for (Index a = 1, pair = 0; a <= count; ++a) {
      own_db[a - 1] = distance_db(near.front(), near[a]);
      for (Index b = 1; b < a; ++b) mutual_db[pair++] = distance_db(near[a], near[b]);
    }
    const double usual_db = 2 * median(mutual_db) + 3;
    if (std::ranges::count_if(own_db, [&](double db) { return db > usual_db; }) >= count - 1) {
      rows.push_back(row);
    }
  }
  return rows;
}

/// ITDs from the responses' first differences, in which hum and rumble are faint.
inline Eigen::VectorXf itds_without_rumble_us(const HrirSet& set) {
  Eigen::VectorXf itd_us(set.size());
  parallel_chunks(set.size(), [&](Chunk chunk) {
    ItdEstimator estimate_itd(set.taps(), set.rate_hz);
    for (Index row = chunk.begin; row < chunk.end; ++row) {
      const auto difference = [&](int ear) {
        Signal samples = set.response(row, ear);
        std::adjacent_difference(samples.data(), samples.data() + set.taps(), samples.data());
        samples[0] = 0;
        return samples;
      };
      const Lag lag = estimate_itd(difference(left_ear), difference(right_ear));
      itd_us[row] = static_cast<float>(1e6 * lag.samples / set.rate_hz);
    }
  });
  return itd_us;
}

/// Tells of missing delays, and names each direction that contradicts its label or its neighbours.
/// `hrtf` is `set` on the models' axis, row for row.
inline void report_doubts(const HrirSet& set, Hrtf hrtf, Index trusted_bins, const Notify& notify) {
  if (!notify) return;
  hrtf.itd_us = itds_without_rumble_us(set);
  const auto left = cues_at_left(hrtf, trusted_bins);
  if (left && left->ild_db > 10 && left->itd_us < 150) {
    tell(notify, "sources on the left are louder at the left ear, but do not reach it earlier; ",
         "check that the delays were exported, in samples and with the left ear first");
  }
  const Directions mislabelled = pick(hrtf.directions, contradicting_labels(hrtf, trusted_bins));
  if (!mislabelled.empty()) {
    tell(notify, "the delay and level between the ears contradict the label at ",
         describe(mislabelled), "; check the angles (azimuth 90 is left) and the channels");
  }
  const Hrtf distinct = merge_repeats(hrtf);
  const Directions unlike =
      pick(distinct.directions, contradicting_neighbours(distinct, trusted_bins));
  if (!unlike.empty()) {
    tell(notify, "the spectrum contradicts its neighbours at ", describe(unlike),
         "; check the order of the responses, or measure those again");
  }
}

}  // namespace hrtfup
