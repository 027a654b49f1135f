# Defines hrtfup::io where its libraries are found. The build and the installed package both
# include this, so that hrtfup::hrtfup works without them.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(hrtfup_files QUIET IMPORTED_TARGET GLOBAL netcdf hdf5 libmysofa sndfile soxr)
endif()
if(hrtfup_files_FOUND AND NOT TARGET hrtfup::io)
  add_library(hrtfup::io INTERFACE IMPORTED GLOBAL)
  target_link_libraries(hrtfup::io INTERFACE hrtfup::hrtfup PkgConfig::hrtfup_files)
endif()
