#include "logcov/spd/functions.hpp"

#include "logcov/error.hpp"
#include "logcov/spd/spectrum.hpp"

namespace logcov::spd {

Rows logm(const Matrices& matrices, const Execution& execution) {
  const int size = matrices.size();
  Rows logs = large_rows(matrices.count(), size * size);
  parallel_for(matrices.count(), grain_for(size), execution, [&](Index begin, Index end) {
    Solver(size).logarithms(matrices, begin, end, logs.row(begin).data());
  });
  return logs;
}

Rows expm(const Matrices& matrices, const Execution& execution) {
  const int size = matrices.size();
  Rows exponentials = large_rows(matrices.count(), size * size);
  parallel_for(matrices.count(), grain_for(size), execution, [&](Index begin, Index end) {
    Eigen::VectorXd packed(packed_length(size));
    for (Index i = begin; i < end; ++i) {
      matrices.pack(i, packed.data());
      const Spectrum spectrum(unpack_symmetric(packed.data(), size));
      const Rows exponential = spectrum.with_values(spectrum.values.array().exp());
      if (!exponential.allFinite()) matrices.refuse(i, "has an exponential that overflows");
      exponentials.row(i) = RowsView(exponential.data(), 1, size * size);
    }
  });
  return exponentials;
}

Rows tangent(const Matrices& matrices, const Execution& execution) {
  const int size = matrices.size();
  Rows vectors = large_rows(matrices.count(), packed_length(size));
  parallel_for(matrices.count(), grain_for(size), execution, [&](Index begin, Index end) {
    Rows logs(end - begin, size * size);
    Solver(size).logarithms(matrices, begin, end, logs.data());
    vectors.middleRows(begin, end - begin) = flatten({logs.data(), end - begin, size});
  });
  return vectors;
}

Whitener inverse_root(const Matrices& reference, const Execution& execution) {
  require(reference.count() == 1, "the reference must be one matrix");
  const Rows factor = factorise(reference, execution);
  Whitener whitener;
  parallel_for(1, 1, execution, [&](Index, Index) {  // As a batch, so that it can be cancelled.
    whitener = Solver(reference.size()).inverse_root(factor.data());
  });
  return whitener;
}

Rows tangent(const Matrices& matrices, const Whitener& whitener, const Execution& execution) {
  const int size = matrices.size();
  require(whitener.matrix.rows() == size && whitener.matrix.cols() == size,
          "the reference must be of the same size as the other matrices");
  Rows vectors = large_rows(matrices.count(), packed_length(size));
  parallel_for(matrices.count(), grain_for(size), execution, [&](Index begin, Index end) {
    Solver solver(size);
    double* packed = vectors.row(begin).data();
    solver.factorise(matrices, begin, end, packed);
    solver.logarithms(packed, end - begin, whitener, packed);
    for (Index i = begin; i < end; ++i) weight_off_diagonal(vectors.row(i).data(), size);
  });
  return vectors;
}

Rows tangent(const Matrices& matrices, const Matrices& reference, const Execution& execution) {
  return tangent(matrices, inverse_root(reference, execution), execution);
}

Rows tangent(const Rows& factors, int size, const Whitener& whitener, const Execution& execution) {
  Rows vectors = large_rows(factors.rows(), factors.cols());
  parallel_for(factors.rows(), grain_for(size), execution, [&](Index begin, Index end) {
    Solver(size).logarithms(factors.row(begin).data(), end - begin, whitener,
                            vectors.row(begin).data());
    for (Index i = begin; i < end; ++i) weight_off_diagonal(vectors.row(i).data(), size);
  });
  return vectors;
}

Rows flatten(const Matrices& matrices, const Execution& execution) {
  const int size = matrices.size();
  Rows vectors = large_rows(matrices.count(), packed_length(size));
  parallel_for(matrices.count(), 16 * grain_for(size), execution, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      matrices.pack(i, vectors.row(i).data());
      weight_off_diagonal(vectors.row(i).data(), size);
    }
  });
  return vectors;
}

}  // namespace logcov::spd
