#pragma once

#include <hrtfup/hrtf/hrir_set.hpp>

hrtfup::HrirSet impulses();
