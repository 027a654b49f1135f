#pragma once

#include <algorithm>

#include <Eigen/Core>

#include <hrtfup/backend/cpu/sharing.hpp>
#include <hrtfup/backend/view.hpp>

namespace hrtfup::backend::cpu {

template <class T>
void gather(Combine combine, const View<T>& out, const View<T>& in, RowTable table) {
  using Row = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;
  const Index columns = out.extent[3];
  share_out(out.extent[0] * out.extent[1], out.size(), [&](Span planes) {
    for (Index plane = planes.begin; plane < planes.end(); ++plane) {
      const Index i = plane / out.extent[1];
      const Index j = plane % out.extent[1];
      for (Index row = 0; row < out.extent[2]; ++row) {
        Row sum(out.at(i, j, row), columns);
        if (combine == Combine::assign) std::fill_n(sum.data(), columns, T{0});
        for (Index k = 0; k < table.width; ++k) {
          const Index source = table.sources[row * table.width + k];
          if (source >= 0) sum += Row(in.at(i, j, source), columns);
        }
      }
    }
  });
}

}  // namespace hrtfup::backend::cpu
