#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <hrtfup/hrtf/checks.hpp>
#include <hrtfup/hrtf/stored_timing.hpp>
#include <hrtfup/io/sofa_geometry.hpp>
#include <hrtfup/sphere/repeats.hpp>

/// Reads SOFA with netCDF-C, since libmysofa refuses or misreads some valid files. The first
/// receiver is the left ear: files often state the ears' positions the wrong way round.
namespace hrtfup {

namespace sofa {

inline void check_convention(const netcdf::Reader& file) {
  require(file.attribute("Conventions").starts_with("SOFA"), "this is netCDF, but not a SOFA file");
  const std::string convention = file.attribute("SOFAConventions");
  const std::string type = file.attribute("DataType");
  require(convention.find("Headphone") == std::string::npos, "its convention is ", convention,
          ": it describes headphones, not an HRTF");
  require(type == "FIR" || type == "TF", "its convention is ", convention, " with data of type '",
          type, "'; hrtfup reads FIR and TF data from one emitter, such as SimpleFreeFieldHRIR");
}

/// The variable that holds the measurements: (M,R,N), with two receivers.
inline netcdf::Reader::Variable data_variable(const netcdf::Reader& file, const char* name) {
  auto data = file.variable(name);
  require(data.dimensions == "M,R,N", name, " has the dimensions (", data.dimensions,
          "), not (M,R,N); export one emitter as SimpleFreeFieldHRIR");
  require(data.extents[1] == 2, "it has ", data.extents[1], " receivers, not two ears");
  return data;
}

inline void read_impulse_responses(const netcdf::Reader& file, HrirSet& set) {
  const auto data = data_variable(file, "Data.IR");
  const Index count = data.extents[0];
  check_size(count, data.extents[2]);
  const MatrixD rates = file.table("Data.SamplingRate", {"I", "M", ""}, count, 1);
  set.rate_hz = rates(0, 0);
  check_rate(set.rate_hz);
  require(std::ranges::count(elements(rates), set.rate_hz) == rates.size(),
          "its measurements have different sample rates");
  for (const int ear : both_ears) set.ears[ear] = file.slice(data, ear);
}

/// Spectra must be the bins of an FFT, with or without DC.
inline void read_spectra(const netcdf::Reader& file, HrirSet& set) {
  const auto data = data_variable(file, "Data.Real");
  const Index count = data.extents[0];
  const Index stored = data.extents[2];
  require(stored > limits::min_taps / 2, "it holds only ", stored,
          " frequencies; an HRTF needs the whole spectrum");
  require(stored <= limits::max_taps / 2 + 1, stored, " frequencies are past the limit of ",
          limits::max_taps / 2 + 1);
  const MatrixD hz = file.table("N", {"N"}, 1, stored);
  const Index missing = hz(0, 0) == 0 ? 0 : 1;
  const Index taps = 2 * (stored + missing - 1);
  check_size(count, taps);
  set.rate_hz = 2 * hz(0, stored - 1);
  const Eigen::ArrayXd bins_hz = bin_frequencies_hz(taps, set.rate_hz);
  for (Index bin = 0; bin < stored; ++bin) {
    require(std::abs(hz(0, bin) - bins_hz[missing + bin]) < 0.05 * bins_hz[1],
            "its frequencies do not rise evenly from 0 Hz; export impulse responses instead");
  }
  check_rate(set.rate_hz);

  Fft fft(taps);
  Spectrum spectrum(fft.bins());
  const auto imaginary_data = data_variable(file, "Data.Imag");
  for (const int ear : both_ears) {
    const MatrixD real = file.slice(data, ear);
    const MatrixD imaginary = file.slice(imaginary_data, ear);
    set.ears[ear].resize(count, taps);
    for (Index row = 0; row < count; ++row) {
      for (Index bin = 0; bin < stored; ++bin) {
        spectrum[missing + bin] = {real(row, bin), imaginary(row, bin)};
      }
      spectrum[0] = missing > 0 ? std::abs(spectrum[1]) : spectrum[0].real();
      set.set_response(row, ear, delayed(fft, spectrum, 0));
    }
  }
}

/// Data.Delay in samples, from either of its shapes: [measurements, 2].
inline MatrixD read_delays(const netcdf::Reader& file, Index count) {
  if (!file.has("Data.Delay")) return MatrixD::Zero(count, 2);
  MatrixD delays = file.table("Data.Delay", {"M,R", "I,R", "R"}, count, 2);
  std::ranges::replace(elements(delays), NC_FILL_DOUBLE, 0.0);  // declared, never written
  return delays.replicate(count / delays.rows(), 1);
}

/// All rows but those whose direction was also measured from farther away.
inline std::vector<Index> farthest_rows(const Sources& sources) {
  constexpr double reach_deg = 0.5;  // rounding turns a near source's direction
  const auto firsts = first_of_each_direction(sources.directions, reach_deg);
  std::vector<double> farthest_m(firsts.size());
  for (Index row = 0; row < std::ssize(firsts); ++row) {
    farthest_m[firsts[row]] = std::max(farthest_m[firsts[row]], sources.radii_m[row]);
  }
  std::vector<Index> rows = indices(std::ssize(firsts));
  std::erase_if(rows,
                [&](Index row) { return farthest_m[firsts[row]] > 1.05 * sources.radii_m[row]; });
  return rows;
}

inline HrirSet read(const netcdf::Reader& file, const Notify& notify) {
  check_convention(file);
  HrirSet set;
  const bool holds_spectra = file.attribute("DataType") == "TF";
  if (holds_spectra) {
    read_spectra(file, set);
  } else {
    read_impulse_responses(file, set);
  }
  const Sources sources = read_sources(file, set.ears[left_ear].rows());
  set.directions = sources.directions;
  set.radius_m = median(sources.radii_m);
  set.about = {file.attribute("ListenerShortName"), file.attribute("DatabaseName"),
               file.attribute("License"),           file.attribute("Organization"),
               file.attribute("AuthorContact"),     file.attribute("History")};
  check_form(set);
  if (holds_spectra) {
    if (reverse_if_backwards(set)) tell(notify, "the spectra's phase had the opposite sign");
    unwrap_onsets(set);
  }
  apply_delays(set, read_delays(file, set.size()));
  if (sources.radii_m.maxCoeff() <= 1.05 * sources.radii_m.minCoeff()) return set;

  const auto rows = farthest_rows(sources);
  if (std::ssize(rows) < set.size()) {
    tell(notify, "directions were measured at several distances; the farthest of each is used");
  }
  const Eigen::VectorXd kept_m = pick_rows(sources.radii_m, rows);
  if (kept_m.minCoeff() < std::min(1.0, kept_m.maxCoeff() / 1.5)) {
    tell(notify, "sources from ", kept_m.minCoeff(), " to ", kept_m.maxCoeff(),
         " m away are taken as equally far, though nearer than 1 m an HRTF changes with distance");
  }
  set.radius_m = median(kept_m);
  return set.select(rows);
}

}  // namespace sofa

inline HrirSet read_sofa(const Path& path, const Notify& notify = {}) {
  return concerning(path.string(), [&] { return sofa::read(netcdf::Reader(path), notify); });
}

}  // namespace hrtfup
