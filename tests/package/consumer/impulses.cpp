// It includes the same header as main.cpp, so that anything not inline fails to link.
#include "impulses.hpp"

#include <hrtfup/hrtfup.hpp>

hrtfup::HrirSet impulses() {
  hrtfup::MatrixD response = hrtfup::MatrixD::Zero(1, 128);
  response(0, 30) = 1;
  return {.rate_hz = 48000, .directions = {{0, 0}}, .ears = {response, response}, .about = {}};
}
