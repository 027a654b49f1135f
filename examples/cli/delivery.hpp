#pragma once

#include <optional>
#include <vector>

#include <hrtfup/hrtf/hrir_set.hpp>

#include "command.hpp"

namespace hrtfup::cli {

/// `--rate`, `--taps` and `--diffuse-field`: what a player or a listener wants of a finished HRTF.
struct Delivery {
  std::optional<Index> rate_hz = {};
  std::optional<Index> taps = {};
  bool diffuse_field = false;

  void add_to(Command& command);

  /// Without any of the options, the set comes back as it is.
  [[nodiscard]] HrirSet apply(HrirSet set, const Notify& notify) const;

  /// Only `rows`, though the diffuse field is that of the whole set.
  [[nodiscard]] HrirSet apply(HrirSet set, const std::vector<Index>& rows,
                              const Notify& notify) const;
};

}  // namespace hrtfup::cli
