#include <memory>

#include <hrtfup/hrtf/hesuvi.hpp>
#include <hrtfup/hrtf/playback.hpp>
#include <hrtfup/io/sofa_reader.hpp>
#include <hrtfup/io/wav.hpp>

#include "angles.hpp"
#include "command.hpp"
#include "console.hpp"
#include "delivery.hpp"
#include "paths.hpp"

namespace hrtfup::cli {
namespace {

struct ExportArguments {
  std::string input;
  Output output;
  std::string format = "hesuvi";
  std::string angles = "30,90,150";
  double headroom_db = 1;
  Delivery delivery{.rate_hz = 48'000};
};

void run(const ExportArguments& arguments) {
  arguments.output.check({arguments.input});
  const auto angles = parse_angles("--angles", "FRONT,SIDE,BACK", arguments.angles);
  const Directions speakers = hesuvi::speakers({angles[0], angles[1], angles[2]});
  const HrirSet whole = read_sofa(arguments.input, notice);
  const Audio audio = concerning(arguments.input, [&] {
    const HrirSet set =
        arguments.delivery.apply(whole, rows_to_play(whole, speakers, notice), notice);
    return Audio{set.rate_hz, hesuvi::channels(set, arguments.headroom_db)};
  });
  write_wav(arguments.output.path, audio, SampleFormat::float32);
  notice(text("wrote ", arguments.output.path, ": 14 channels at ", audio.rate_hz, " Hz"));
}

}  // namespace

void add_export(CLI::App& app) {
  const auto arguments = std::make_shared<ExportArguments>();
  Command command(app, "export", "Write an HRTF for a player that does not read SOFA");
  command.required("input", arguments->input, "A dense SOFA file");
  command.output(arguments->output, "The WAV file to write");
  command.choice("--format", arguments->format, {"hesuvi"}, "14 channels for 7.1 surround");
  command.option("--angles", arguments->angles,
                 "The azimuths of the front, side and back speakers, in degrees");
  command.real("--headroom", arguments->headroom_db, 0, 60,
               "How many dB below full scale the loudest tone from all seven speakers stays");
  arguments->delivery.add_to(command);
  command.example("hrtfup export dense.sofa -o mine.wav --format hesuvi");
  command.run([arguments] { run(*arguments); });
}

}  // namespace hrtfup::cli
