#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <H5Epublic.h>
#include <netcdf.h>

#include <hrtfup/base/file.hpp>
#include <hrtfup/base/matrix.hpp>

/// As much of netCDF-C as SOFA needs.
namespace hrtfup::netcdf {

/// netCDF-C is not thread-safe, so an open file holds this lock.
inline std::unique_lock<std::recursive_mutex> library_lock() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // netCDF-C silences HDF5 only on its first thread
  return lock;
}

/// The path for netCDF-C, which may take a relative one for a URL, and takes a backslash for a
/// slash.
inline std::string library_path(const Path& path) {
  std::string full =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path)).generic_string();
  require(full.find('\\') == std::string::npos,
          "netCDF cannot use a path that holds a backslash; rename the file or its folder");
  return full;
}

class Reader {
 public:
  static constexpr std::uintmax_t max_file_bytes = 2U << 30U;

  struct Variable {
    std::string name;
    int id;
    std::string dimensions;  ///< Their names, as in "M,R,N".
    std::vector<Index> extents;
  };

  explicit Reader(const Path& path) {
    require(readable_size(path, max_file_bytes) > 0, "the file is empty");
    const int status = nc_open(library_path(path).c_str(), NC_NOWRITE, &id_);
    require(status != NC_ENOTNC, "this is not a SOFA file");
    check(status);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { nc_close(id_); }

  /// Empty if it is absent or not text.
  [[nodiscard]] std::string attribute(const char* name, int variable = NC_GLOBAL) const {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    if (nc_inq_att(id_, variable, name, &type, &length) != NC_NOERR) return {};
    std::string value;
    if (type == NC_CHAR && length > 0) {
      value.resize(length);
      check(nc_get_att_text(id_, variable, name, value.data()));
    } else if (type == NC_STRING && length == 1) {
      char* characters = nullptr;
      check(nc_get_att_string(id_, variable, name, &characters));
      if (characters != nullptr) value = characters;
      nc_free_string(1, &characters);
    }
    return value.substr(0, value.find('\0'));
  }

  [[nodiscard]] bool has(const char* name) const {
    int variable = 0;
    return nc_inq_varid(id_, name, &variable) == NC_NOERR;
  }

  [[nodiscard]] Variable variable(const char* name) const {
    Variable result{name, 0, {}, {}};
    require(nc_inq_varid(id_, name, &result.id) == NC_NOERR, "it has no ", name,
            ", which a SOFA file must; export it again");
    int rank = 0;
    check(nc_inq_varndims(id_, result.id, &rank));
    std::vector<int> dimensions(rank);
    check(nc_inq_vardimid(id_, result.id, dimensions.data()));
    for (const int dimension : dimensions) {
      std::array<char, NC_MAX_NAME + 1> label{};
      std::size_t extent = 0;
      check(nc_inq_dim(id_, dimension, label.data(), &extent));
      result.dimensions += text(result.extents.empty() ? "" : ",", label.data());
      result.extents.push_back(static_cast<Index>(extent));
    }
    return result;
  }

  /// The values of a variable that holds `width` of them either once or for each of `rows`
  /// measurements: [1 or rows, width]. Its dimensions must be among `shapes`, and are checked
  /// before anything is read.
  [[nodiscard]] MatrixD table(const char* name, std::initializer_list<std::string_view> shapes,
                              Index rows, Index width) const {
    const Variable found = variable(name);
    require(std::ranges::count(shapes, found.dimensions) > 0, name, " has the dimensions (",
            found.dimensions, "), not (", *shapes.begin(), "); export the file again");
    if (!found.dimensions.starts_with('M')) rows = 1;
    double size = 1;  // a double cannot overflow here
    for (const Index extent : found.extents) size *= static_cast<double>(extent);
    require(size == static_cast<double>(rows * width), name, " has ", size, " values, where ",
            rows * width, " are expected");
    MatrixD values = MatrixD::Zero(rows, width);
    check(nc_get_var_double(id_, found.id, values.data()));
    return values;
  }

  /// `data[:, middle, :]` of a variable with three dimensions, whose size the caller has checked.
  [[nodiscard]] MatrixD slice(const Variable& data, std::size_t middle) const {
    const auto rows = static_cast<std::size_t>(data.extents[0]);
    const auto columns = static_cast<std::size_t>(data.extents[2]);
    // A tiny file can declare a huge array, so its last value is read before room is made.
    const std::array last{rows - 1, middle, columns - 1};
    double value = NC_FILL_DOUBLE;
    check(nc_get_var1_double(id_, data.id, last.data(), &value));
    require(std::abs(value) < NC_FILL_DOUBLE, data.name,
            " ends in NaN, infinite or unwritten samples; export the file again");
    const std::array<std::size_t, 3> start{0, middle, 0};
    const std::array<std::size_t, 3> count{rows, 1, columns};
    MatrixD values = MatrixD::Zero(data.extents[0], data.extents[2]);
    check(nc_get_vara_double(id_, data.id, start.data(), count.data(), values.data()));
    return values;
  }

 private:
  static void check(int status) {
    require(status == NC_NOERR, "the file is damaged or cut short (", nc_strerror(status),
            "); copy or export it again");
  }

  std::unique_lock<std::recursive_mutex> lock_ = library_lock();
  int id_ = -1;
};

/// Builds a netCDF-4 file of contiguous doubles.
class Writer {
 public:
  using Attributes = std::vector<std::pair<const char*, std::string>>;

  explicit Writer(const Path& path) {
    check(nc_create(library_path(path).c_str(), NC_NETCDF4 | NC_CLOBBER, &id_));
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() {
    if (id_ >= 0) nc_abort(id_);
  }

  void attributes(const Attributes& all, int variable = NC_GLOBAL) const {
    for (const auto& [name, value] : all) {
      check(nc_put_att_text(id_, variable, name, value.size(), value.data()));
    }
  }

  void dimension(const char* name, Index extent) const {
    int dimension = 0;
    check(nc_def_dim(id_, name, static_cast<std::size_t>(extent), &dimension));
  }

  /// Each letter of `dimensions` names one.
  void variable(const char* name, std::string_view dimensions, const std::vector<double>& values,
                const Attributes& own = {}) const {
    std::vector<int> ids;
    for (const char letter : dimensions) {
      check(nc_inq_dimid(id_, std::string(1, letter).c_str(), &ids.emplace_back()));
    }
    int variable = 0;
    check(nc_def_var(id_, name, NC_DOUBLE, static_cast<int>(ids.size()), ids.data(), &variable));
    attributes(own, variable);
    check(nc_put_var_double(id_, variable, values.data()));
  }

  void finish() { check(nc_close(std::exchange(id_, -1))); }

 private:
  static void check(int status) {
    require(status == NC_NOERR, "cannot be written (", nc_strerror(status), ")");
  }

  std::unique_lock<std::recursive_mutex> lock_ = library_lock();
  int id_ = -1;
};

}  // namespace hrtfup::netcdf
