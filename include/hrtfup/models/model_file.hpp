#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include <hrtfup/base/matrix.hpp>
#include <hrtfup/hrtf/checks.hpp>
#include <hrtfup/nn/safetensors.hpp>

namespace hrtfup {

/// A trained model as one safetensors file. Its metadata says what it is and how it was made; see
/// docs/files.md. Values other than the format, version and architecture are JSON.
class ModelFile {
 public:
  static constexpr int format_version = 1;

  explicit ModelFile(const std::string& architecture) {
    arrays.metadata = {{"format", "hrtfup"},
                       {"format_version", text(format_version)},
                       {"architecture", architecture}};
  }

  explicit ModelFile(Safetensors file) : arrays(std::move(file)) {
    require(entry("format") == "hrtfup", "this safetensors file is not from hrtfup");
    require(entry("format_version") == text(format_version), "its format version is ",
            entry("format_version"), ", and this hrtfup reads ", format_version, "; update hrtfup");
  }

  static ModelFile read(const Path& path) {
    Safetensors file = Safetensors::read(path);
    return concerning(path.string(), [&] { return ModelFile(std::move(file)); });
  }

  static ModelFile parse(std::span<const std::byte> bytes) {
    return ModelFile(Safetensors::parse({bytes.begin(), bytes.end()}));
  }

  [[nodiscard]] std::string architecture() const { return entry("architecture"); }

  /// Returns itself, so that a constructor can check before it reads.
  [[nodiscard]] const ModelFile& expect(const std::string& wanted) const {
    require(architecture() == wanted, "it holds '", architecture(), "', not '", wanted, "'");
    return *this;
  }

  void describe(const std::string& key, const Json& value) {
    arrays.metadata[key] = to_text(value);
  }

  template <class Value = Json>
  [[nodiscard]] Value description(const std::string& key) const {
    try {
      return parse_json(entry(key)).get<Value>();
    } catch (const Json::exception&) {
      fail("the file is damaged (its ", key, " cannot be read); copy or train it again");
    }
  }

  void put(const std::string& name, const MatrixF& matrix) {
    arrays.put(name, {matrix.rows(), matrix.cols()},
               std::vector<float>(matrix.data(), matrix.data() + matrix.size()));
  }

  [[nodiscard]] MatrixF matrix(const std::string& name, Index rows, Index columns) const {
    return MatrixF::Map(arrays.get<float>(name, {rows, columns}).data(), rows, columns);
  }

  void put(const std::string& name, const Directions& directions) {
    std::vector<double> angles;
    for (const Direction& each : directions)
      angles.insert(angles.end(), {each.azimuth_deg, each.elevation_deg});
    arrays.put(name, {std::ssize(directions), 2}, angles);
  }

  [[nodiscard]] Directions directions(const std::string& name, Index limit) const {
    const Index count = arrays.shape(name)[-2];
    Safetensors::check(count <= limit, name, " has more than ", limit, " directions");
    const auto angles = arrays.get<double>(name, {count, 2});
    Directions result;
    for (Index row = 0; row < count; ++row)
      result.push_back({angles[2 * row], angles[2 * row + 1]});
    check_directions(result);
    return result;
  }

  Safetensors arrays;

 private:
  [[nodiscard]] std::string entry(const std::string& key) const {
    const auto found = arrays.metadata.find(key);
    return found == arrays.metadata.end() ? "" : found->second;
  }
};

/// How a model was made.
struct TrainingRecord {
  Json recipe = Json::object();
  std::vector<std::string> fingerprints;  ///< Of every listener it saw, in validation too.

  void store(ModelFile& file) const {
    file.describe("recipe", recipe);
    file.describe("listeners", fingerprints);
  }

  static TrainingRecord from(const ModelFile& file) {
    return {file.description("recipe"), file.description<std::vector<std::string>>("listeners")};
  }
};

/// Gives a model with a `ModelFile` constructor and `to_file` its ways in and out.
template <class Model>
class Storable {
 public:
  static Model load(const Path& path) {
    const ModelFile file = ModelFile::read(path);
    return concerning(path.string(), [&] { return Model(file); });
  }

  static Model load(std::span<const std::byte> bytes) { return Model(ModelFile::parse(bytes)); }

  /// Replaces any file at `path`, and only once the new one is whole.
  void save(const Path& path) const {
    static_cast<const Model&>(*this).to_file().arrays.write(path);
  }

 private:
  friend Model;
  Storable() = default;
};

}  // namespace hrtfup
