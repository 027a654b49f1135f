#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <hrtfup/eval/test_panel.hpp>
#include <hrtfup/hrtf/noisy.hpp>

namespace hrtfup {

/// What is measured of each listener.
struct Condition {
  std::string layout_name;
  Directions layout;
  std::optional<Noise> noise = {};

  [[nodiscard]] std::string description() const {
    return layout_name + ", " + (noise ? noise->description() : "no noise");
  }
};

struct Contender {
  std::string name;
  std::function<HrirSet(const HrirSet& input, const Directions& targets)> upsample;
  /// Takes no notice of the condition: it runs once per listener, with their whole set as input.
  bool is_yardstick = false;
  std::vector<std::string> training_fingerprints = {};
  /// The layouts that it can take; all, if empty.
  std::function<bool(const Directions&)> suits = {};

  [[nodiscard]] bool takes(const Condition& condition) const {
    return !suits || suits(condition.layout);
  }
};

/// One contender under one condition.
struct Outcome {
  std::string method;
  std::vector<Marks> marks;  ///< By listener, in the panel's order.
};

struct Round {
  Condition condition;
  std::vector<Outcome> outcomes;
};

struct BenchmarkOptions {
  std::uint64_t seed = 1;
  Notify notify = {};
  std::function<void(double done, const std::string& label)> progress = {};
  /// Whether several threads may call a contender at once, each for a listener. That is faster.
  bool shares_contenders = false;
};

namespace detail {

/// The noise depends on the seed and the listener, but not on who else is tested.
inline std::vector<HrirSet> inputs_for(const TestPanel& panel, const Condition& condition,
                                       const BenchmarkOptions& options) {
  std::vector<HrirSet> inputs;
  for (const TestPanel::Member& member : panel.members()) {
    const auto notify = [&](const std::string& message) {
      tell(options.notify, member.name, ", ", condition.layout_name, ": ", message);
    };
    const HrirSet sparse =
        sparsify(member.truth, condition.layout, inputs.empty() ? Notify(notify) : Notify());
    Random random(options.seed, std::stoull(member.fingerprint, nullptr, 16));
    inputs.push_back(condition.noise ? with_noise(sparse, *condition.noise, random) : sparse);
  }
  return inputs;
}

inline Outcome outcome_of(const Contender& contender, const TestPanel& panel,
                          const std::vector<HrirSet>& inputs, const BenchmarkOptions& options) {
  Outcome outcome{contender.name, std::vector<Marks>(inputs.size())};
  const auto mark = [&](Index each) {
    const TestPanel::Member& member = panel.members()[each];
    const HrirSet& input = contender.is_yardstick ? member.truth : inputs[each];
    outcome.marks[each] = concerning(contender.name + " on " + member.name, [&] {
      return panel.mark(member, contender.upsample(input, member.truth.directions));
    });
  };
  if (options.shares_contenders) {
    parallel_jobs(std::ssize(inputs), mark);
  } else {
    std::ranges::for_each(indices(std::ssize(inputs)), mark);
  }
  return outcome;
}

}  // namespace detail

/// Every contender under every condition that it takes. Within a round, all get the same inputs.
inline std::vector<Round> benchmark(const TestPanel& panel,
                                    const std::vector<Condition>& conditions,
                                    const std::vector<Contender>& contenders,
                                    const BenchmarkOptions& options = {}) {
  for (const Contender& contender : contenders) {
    panel.check_unseen(contender.name, contender.training_fingerprints);
    require(
        std::ranges::any_of(conditions, [&](const auto& each) { return contender.takes(each); }),
        contender.name, " was trained for none of these layouts; add its own");
  }
  std::vector<Round> rounds;
  std::vector<std::optional<Outcome>> latest(contenders.size());
  for (const Condition& condition : conditions) {
    const std::vector<HrirSet> inputs = detail::inputs_for(panel, condition, options);
    Round round{condition, {}};
    for (std::size_t each = 0; each < contenders.size(); ++each) {
      const Contender& contender = contenders[each];
      if (!contender.takes(condition)) continue;
      if (options.progress) {
        options.progress(static_cast<double>(rounds.size() * contenders.size() + each) /
                             static_cast<double>(conditions.size() * contenders.size()),
                         condition.description() + ": " + contender.name);
      }
      if (!contender.is_yardstick || !latest[each]) {
        latest[each] = concerning(condition.description(), [&] {
          return detail::outcome_of(contender, panel, inputs, options);
        });
      }
      round.outcomes.push_back(*latest[each]);
    }
    rounds.push_back(std::move(round));
  }
  return rounds;
}

}  // namespace hrtfup
