#pragma once

#include <set>
#include <vector>

#include <hrtfup/core/random.hpp>
#include <hrtfup/hrtf/database.hpp>
#include <hrtfup/models/model_file.hpp>

namespace hrtfup {

/// The listeners and licences behind a model.
inline TrainingRecord record_of(const std::vector<Database>& databases) {
  TrainingRecord record;
  for (const Database& database : databases) {
    std::set<std::string> licences;
    for (const Listener& listener : database.listeners) {
      record.fingerprints.push_back(listener.fingerprint);
      if (!listener.licence.empty()) licences.insert(listener.licence);
    }
    Json& entry = record.recipe["data"].emplace_back();
    entry["name"] = database.name;
    entry["listeners"] = std::ssize(database.listeners);
    entry["licences"] = std::vector(licences.begin(), licences.end());
  }
  return record;
}

inline void require_listeners(const std::vector<Database>& databases, Index least) {
  Index count = 0;
  for (const Database& database : databases) count += std::ssize(database.listeners);
  require(count >= least, "training needs at least ", least, " sound listeners, and has ", count);
}

/// Examples on one grid. A listener and their mirror image are always on the same side.
struct DataSet {
  std::vector<Hrtf> training;
  std::vector<Hrtf> validation;

  /// Holds out one listener in eight. The grid is the first listener's.
  static DataSet split(const std::vector<Database>& databases, Random& random) {
    require_listeners(databases, 3);
    std::vector<const Hrtf*> all;
    for (const Database& database : databases) {
      for (const Listener& listener : database.listeners) all.push_back(&listener.hrtf);
    }
    const Directions grid =
        pick(all.front()->directions, spread_subset(all.front()->directions, Kriging::max_nodes));
    const auto held_out = std::max<std::size_t>(1, all.size() / 8);
    DataSet data;
    for (const Hrtf* hrtf : pick(all, random.permutation(std::ssize(all)))) {
      auto& side = data.validation.size() < 2 * held_out ? data.validation : data.training;
      side.push_back(regrid(*hrtf, grid));
      side.push_back(regrid(hrtf->mirrored(), grid));
    }
    return data;
  }
};

/// The spectra of a head that is `factor` times smaller.
inline MatrixF scale_frequencies(const MatrixF& magnitude_db, double factor) {
  const auto bins = static_cast<double>(magnitude_db.cols());
  return read_between_bins(magnitude_db,
                           Eigen::ArrayXd::LinSpaced(magnitude_db.cols(), 1, bins) / factor - 1);
}

}  // namespace hrtfup
