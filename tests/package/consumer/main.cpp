#include <iostream>

#include <hrtfup/hrtfup.hpp>

#include "impulses.hpp"

int main() {
  const auto model = hrtfup::Upsampler<>::load(MODEL_DIR "/default.safetensors");
  std::cout << model.upsample(impulses(), hrtfup::layout("lap19")).size() << '\n';
  return 0;
}
