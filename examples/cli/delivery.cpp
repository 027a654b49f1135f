#include "delivery.hpp"

#include <hrtfup/hrtf/diffuse_field.hpp>
#include <hrtfup/hrtf/length.hpp>
#include <hrtfup/io/resample.hpp>

namespace hrtfup::cli {

void Delivery::add_to(Command& command) {
  command.number(
      "--rate", rate_hz, std::lround(limits::min_rate_hz), std::lround(limits::max_rate_hz),
      text("The sample rate to write, in Hz (default: ", rate_hz ? text(*rate_hz) : "the input's",
           ")"));
  command.number("--taps", taps, limits::min_taps, limits::max_taps,
                 "The length to write, in samples (default: as long as the input)");
  command.flag("--diffuse-field", diffuse_field,
               "Remove the colouring that all directions share, as most headphones expect");
}

HrirSet Delivery::apply(HrirSet set, const Notify& notify) const {
  const std::vector<Index> all = indices(set.size());
  return apply(std::move(set), all, notify);
}

HrirSet Delivery::apply(HrirSet set, const std::vector<Index>& rows, const Notify& notify) const {
  if (diffuse_field) set = equalise_diffuse_field(std::move(set));
  if (rows != indices(set.size())) set = set.select(rows);
  if (rate_hz) set = resample(set, static_cast<double>(*rate_hz));
  if (taps) set = with_taps(std::move(set), *taps, notify);
  return set;
}

}  // namespace hrtfup::cli
