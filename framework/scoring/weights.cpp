#include "scoring/weights.hpp"

#include "scoring/kernels/kernel_basis.hpp"
#include "scoring/simd.hpp"
#include "support/parallel.hpp"

namespace ssvm {

QueryRows::QueryRows(const Expansion& expansion, const Inputs& inputs, std::span<const std::size_t> rows)
    : width(expansion.support_vectors.width) {
  if (inputs.unseen.width() == 0 || expansion.kernel.kind == Kernel::Kind::precomputed ||
      !expansion.counts_unseen_features) {
    for (const std::size_t r : rows) views.push_back(inputs.input.rows[r]);
    return;
  }
  for (const std::size_t r : rows) {
    const RowView seen = inputs.input.rows[r];
    const RowView unseen = inputs.unseen[r];
    for (std::size_t k = 0; k < seen.size; ++k) joined_.add(seen.column[k], seen.value[k]);
    for (std::size_t k = 0; k < unseen.size; ++k) joined_.add(width + unseen.column[k], unseen.value[k]);
    joined_.end_row();
  }
  views = views_of(joined_);
  width += inputs.unseen.width();
}

Subset rows_of(const ExampleRows& rows, std::span<const std::size_t> examples) {
  Subset numbers;
  for (const std::size_t e : examples) {
    for (std::size_t r = rows.start[e]; r < rows.start[e + 1]; ++r) numbers.push_back(r);
  }
  return numbers;
}

Matrix sum_of_kernels(const Weights& weights, const Expansion& expansion, const Inputs& inputs,
                      std::span<const std::size_t> examples, const Cancellation& cancellation) {
  const QueryRows queries(expansion, inputs, rows_of(inputs.input, examples));
  std::vector<Coefficient> coefficients;
  for (std::uint32_t r = 0; r < weights.input.rows; ++r) {
    for (std::uint32_t c = 0; c < weights.input.columns; ++c) {
      if (weights.input(r, c) != 0) coefficients.push_back({r, c, weights.input(r, c)});
    }
  }
  const KernelBasis basis(expansion.kernel, queries.views, queries.width);
  Vector by_column(weights.input.columns * basis.length());
  basis.accumulate(views_of(expansion.support_vectors), coefficients, by_column.data(), cancellation);
  Matrix scores(queries.views.size(), weights.input.columns);
  for (std::size_t r = 0; r < scores.rows; ++r) {
    for (std::size_t c = 0; c < scores.columns; ++c) {
      scores(r, c) = by_column[c * basis.length() + r] + (weights.intercept.rows > 0 ? weights.intercept(0, c) : 0);
    }
  }
  return scores;
}

ExpansionRule looked_up_in(const Matrix& input_scores) {
  return [&input_scores](const Weights& /*weights*/, const Expansion& /*expansion*/, const Inputs& inputs,
                         std::span<const std::size_t> examples, const Cancellation& /*cancellation*/) {
    std::size_t rows = 0;
    for (const std::size_t e : examples) rows += inputs.input.count(e);
    Matrix scores(rows, input_scores.columns);
    double* next = scores.values.data();
    for (const std::size_t e : examples) {
      const double* const first = input_scores.values.data() + inputs.input.start[e] * scores.stride();
      next = std::copy_n(first, inputs.input.count(e) * scores.stride(), next);
    }
    return scores;
  };
}

namespace {

ssvm_table product(const ExampleRows& rows, std::size_t example, const Matrix& weights, const double* intercept,
                   Vector& buffer) {
  if (weights.columns == 0) return {};
  double* const table = room_for(buffer, rows.count(example) * weights.stride());
  simd::multiply(rows.rows, rows.start[example], rows.start[example + 1],
                 {weights.values.data(), intercept, weights.stride()}, table);
  return {table, weights.stride()};
}

}  // namespace

std::vector<RowView> views_of(const ExampleRows& rows, std::span<const std::size_t> examples) {
  std::vector<RowView> views;
  for (const std::size_t e : examples) {
    for (std::size_t r = 0; r < rows.count(e); ++r) views.push_back(rows.at(e, r));
  }
  return views;
}

void score_examples(const Weights& weights, const Inputs& inputs, const Subset& examples,
                    const std::function<void(std::size_t, const ssvm_scores&)>& visit, const Cancellation& cancellation,
                    const ExpansionRule& rule) {
  const double* const intercept = weights.intercept.rows > 0 ? weights.intercept.values.data() : nullptr;
  const ssvm_table constant{const_cast<double*>(weights.constant.values.data()), weights.constant.stride()};
  constexpr std::size_t batch_rows = 1 << 14;
  for (std::size_t first = 0; first < examples.size();) {
    cancellation.check();
    Starts start{0};
    for (std::size_t i = first; i < examples.size() && start.back() < batch_rows; ++i) {
      start.push_back(start.back() + inputs.input.count(examples[i]));
    }
    const auto batch = std::span(examples).subspan(first, start.size() - 1);
    Matrix expanded;
    if (const auto& expansion = weights.expansion) {
      expanded = rule(weights, *expansion, inputs, batch, cancellation);
    }
    parallel_ranges(batch.size(), 16, [&](std::size_t begin, std::size_t end) {
      Vector input_buffer;
      Vector edge_buffer;
      for (std::size_t i = begin; i < end; ++i) {
        const ssvm_table input =
            weights.expansion ? ssvm_table{expanded.values.data() + start[i] * expanded.stride(), expanded.stride()}
                              : product(inputs.input, batch[i], weights.input, intercept, input_buffer);
        visit(first + i, {{input, product(inputs.edge, batch[i], weights.edge, nullptr, edge_buffer), constant}});
      }
    });
    first += batch.size();
  }
}

}  // namespace ssvm
