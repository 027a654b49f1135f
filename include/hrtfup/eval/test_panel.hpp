#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hrtfup/eval/localisation.hpp>
#include <hrtfup/eval/metrics.hpp>
#include <hrtfup/eval/statistics.hpp>
#include <hrtfup/hrtf/database.hpp>

namespace hrtfup {

/// How good one listener's estimate is.
struct Marks {
  Scores scores;
  /// The LSD to the other listeners less that to its own, with overall levels made equal. An HRTF
  /// that is the same for everyone averages 0. NaN if no one else was measured in the same way.
  double individuality_db;
  std::optional<LocalisationScores> localisation;
};

/// Densely measured listeners against whom estimates are marked.
class TestPanel {
 public:
  struct Member {
    std::string name;
    std::string fingerprint;
    HrirSet truth;
    Cues cues;
    std::optional<VirtualListener> listener;
  };

  /// Without `localisation`, that model is not run.
  explicit TestPanel(std::optional<LocalisationOptions> localisation = {})
      : localisation_(localisation) {}

  void add(std::string name, HrirSet truth) {
    std::string identity = fingerprint(truth);
    for (const Member& member : members_) {
      require(member.fingerprint != identity, "it holds the same responses as ", member.name,
              "; test each listener once");
    }
    truth.pad_to(measure(truth).taps);  // as every estimate will be
    Cues cues = Cues::of(truth);
    std::optional<VirtualListener> listener;
    if (localisation_) listener.emplace(truth, *localisation_);
    members_.push_back({std::move(name), std::move(identity), std::move(truth), std::move(cues),
                        std::move(listener)});
  }

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

  /// Refuses if a member is among the listeners that `learner` learnt from.
  void check_unseen(const std::string& learner, const std::vector<std::string>& seen) const {
    for (const Member& member : members_) {
      require(std::ranges::count(seen, member.fingerprint) == 0, "the test listener ", member.name,
              " is among the training listeners of ", learner, "; test on other listeners");
    }
  }

  [[nodiscard]] Marks mark(const Member& member, HrirSet estimate) const {
    const MatchedSets sets = match_sets(member.truth, std::move(estimate));
    require(sets.truth.size() == member.truth.size() && sets.truth.taps() == member.truth.taps(),
            "the estimate must have the listener's directions and length");
    const Cues cues = Cues::of(sets.estimate);
    Marks marks{score(member.cues, cues), individuality_db(member, cues), {}};
    if (member.listener) marks.localisation = member.listener->localise(sets.estimate);
    return marks;
  }

 private:
  [[nodiscard]] double individuality_db(const Member& own, const Cues& estimate) const {
    const auto level_db = [](const Cues& cues) {
      return (cues.spectra_db[left_ear].mean() + cues.spectra_db[right_ear].mean()) / 2;
    };
    const auto distance_db = [&, own_level_db = level_db(estimate)](const Cues& truth) {
      return spectral_distortion_db(truth, estimate, level_db(truth) - own_level_db).mean();
    };
    std::vector<double> others_db;
    for (const Member& other : members_) {
      const bool alike = other.truth.directions == own.truth.directions &&
                         other.truth.rate_hz == own.truth.rate_hz &&
                         other.truth.taps() == own.truth.taps();
      if (alike && &other != &own) others_db.push_back(distance_db(other.cues));
    }
    return Statistics::of(others_db).mean - distance_db(own.cues);
  }

  std::optional<LocalisationOptions> localisation_;
  std::vector<Member> members_;
};

}  // namespace hrtfup
