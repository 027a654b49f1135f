#include <hrtfup/io/manifest.hpp>

#include "support/checks.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE("a manifest is read as people save it") {
  for (const char* content : {
           "file,azimuth,elevation\nday 1/left.wav,22.5,0\n/takes/é.wav,315,-10\n",
           "\uFEFFMy ears\r\n\r\nElevation;FILE;Azimuth (°)\r\n0;day 1\\left.wav;22,5°\r\n;;\r\n"
           "-10°;/takes/é.wav;-45\r\n",
           "file\tnote\taz\tel\n\"day 1/left.wav\"\tgood\t22.5\t0\n/takes/é.wav\t\t315\t\u221210",
       }) {
    CAPTURE(content);
    const Manifest manifest = parse_manifest(content, "home");
    REQUIRE(manifest.size() == 2);
    CHECK(manifest[0].file == "home/day 1/left.wav");
    CHECK(manifest[0].direction == Direction{22.5, 0});
    CHECK(manifest[1].file == "/takes/é.wav");
    CHECK(manifest[1].direction == Direction{315, -10});
  }
}

TEST_CASE("a manifest's faults are named") {
  check_refuses("file,azimuth,elevation", [] { parse_manifest("azimuth,elevation\n0,0\n", ""); });
  check_refuses("line 3 names no file", [] { parse_manifest("file,az,el\na,0,0\n,9,0\n", ""); });
  check_refuses("line 2", [] { parse_manifest("file,az,el\na,left,0\n", ""); });
}

}  // namespace
}  // namespace hrtfup::test
