#include "learners/smooth/risk.hpp"

#include <numeric>

#include "learners/newton/handover.hpp"
#include "scoring/linear_blocks.hpp"

namespace ssvm {
namespace {

constexpr std::size_t most_pieces = 64;
constexpr std::size_t features_per_task = 16;

/// Of an example's rows, each with an intercept.
double total_length(const ExampleRows& rows, std::size_t example) {
  double sum = 0;
  for (std::size_t r = 0; r < rows.count(example); ++r) sum += std::sqrt(1 + squared_norm(rows.at(example, r)));
  return sum;
}

void add_cost(double factor, const Cost& cost, Cost& sum) {
  sum.found += factor * cost.found;
  sum.allowance += factor * cost.allowance;
  sum.oracle_calls += cost.oracle_calls;
}

}  // namespace

GradientBound::GradientBound(const Job& job, const ExampleRows& input, const ExampleRows& edge) {
  for (const std::size_t e : job.examples) {
    const Shape& shape = job.problem.examples[e].shape;
    const double lengths = total_length(input, e) + total_length(edge, e) + static_cast<double>(shape.edge_count);
    const double own = job.cost(e) * std::ranges::max(job.part_weights_of(e)) * lengths;
    norm += own;
    rounding += epsilon * (error_growth(shape.parts) + error_growth(job.examples.size())) * own;
  }
}

SmoothRisk::SmoothRisk(const Job& job, const Space& space)
    : job_(job),
      space_(space),
      blocks_{block_of(SSVM_INPUT, job.problem.examples.inputs().input, job.problem.features.layout().input.columns),
              block_of(SSVM_EDGE, job.problem.examples.inputs().edge, job.problem.features.layout().edge.columns)},
      costs_(job.examples.size()),
      bound_(job, job.problem.examples.inputs().input, job.problem.examples.inputs().edge) {
  const ssvm_block_layout& constant = job.problem.features.layout().constant;
  constant_gradients_.assign(std::min(most_pieces, job.examples.size()), Matrix(constant.rows, constant.columns));
}

SmoothRisk::RowBlock SmoothRisk::block_of(ssvm_block block, const ExampleRows& rows, std::size_t columns) const {
  return {rows.start, space_.offset(block), space_.transposed_rows(block), Matrix(rows.rows.count(), columns)};
}

std::span<double> SmoothRisk::constant_part_of(Vector& all) const {
  return std::span(all).subspan(space_.offset(SSVM_CONSTANT), constant_gradients_.front().values.size());
}

Cost SmoothRisk::add_piece(const Vector& w, std::size_t piece, std::span<const double> shares) {
  Worker& worker = workers_.local();
  if (!worker.cost) worker.cost = smooth_cost_for(job_);
  Matrix& constant = constant_gradients_[piece];
  std::ranges::fill(constant.values, 0);
  ssvm_scores residuals{};
  residuals.block[SSVM_CONSTANT] = {constant.values.data(), constant.stride()};
  const auto start_of = [&](std::size_t p) { return p * job_.examples.size() / constant_gradients_.size(); };
  Cost sum;
  for (std::size_t i = start_of(piece); i < start_of(piece + 1); ++i) {
    const std::size_t e = job_.examples[i];
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      RowBlock& block = blocks_[b];
      const std::size_t stride = block.residuals.stride();
      residuals.block[b] = {block.residuals.values.data() + block.start[e] * stride, stride};
      std::fill_n(residuals.block[b].data, (block.start[e + 1] - block.start[e]) * stride, 0);
    }
    const double c = job_.cost(e) * (shares.empty() ? 1 : shares[i]);
    const SmoothCost::Gradient gradient{c, residuals};
    const Cost cost = worker.cost->evaluate(e, space_.scores(w, e, worker.scratch), &gradient);
    costs_[i] = cost.found;
    add_cost(c, cost, sum);
  }
  return sum;
}

Cost SmoothRisk::evaluate(const Vector& w, Vector& gradient, std::span<const double> shares) {
  std::vector<Cost> costs(constant_gradients_.size());
  parallel_ranges(costs.size(), 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t piece = begin; piece < end; ++piece) costs[piece] = add_piece(w, piece, shares);
  });
  for (const RowBlock& block : blocks_) {
    const simd::WeightView residuals{block.residuals.values.data(), nullptr, block.residuals.stride()};
    parallel_ranges(block.features.count(), features_per_task, [&](std::size_t begin, std::size_t end) {
      simd::multiply(block.features, begin, end, residuals, gradient.data() + block.offset + begin * residuals.stride);
    });
  }
  const std::span constant = constant_part_of(gradient);
  std::ranges::fill(constant, 0);
  for (const Matrix& part : constant_gradients_)
    std::ranges::transform(part.values, constant, constant.begin(), std::plus());
  Cost sum{.allowance = epsilon * bound_.norm * std::sqrt(space_.inner(w, w))};
  for (const Cost& cost : costs) add_cost(1, cost, sum);
  sum.bound = sum.found + sum.allowance;
  return sum;
}

double SmoothRisk::work() const {
  constexpr double work_of_marginal = 20;
  double sum = 0;
  for (const RowBlock& block : blocks_) {
    const double lines = cache_lines(block.residuals.columns);
    sum += 2 * lines * static_cast<double>(block.features.values().size());
    sum += work_of_marginal * static_cast<double>(block.residuals.rows * block.residuals.columns);
  }
  return sum;
}

void SmoothRisk::write_tangents(WrittenConstraints& heavy) const {
  for (std::size_t i = 0; i < job_.examples.size(); ++i) {
    const std::size_t e = job_.examples[i];
    double squared_length = 0;
    for (const ssvm_block b : {SSVM_INPUT, SSVM_EDGE}) {
      const RowBlock& block = blocks_[b];
      if (block.residuals.columns == 0 || block.start[e] == block.start[e + 1]) continue;
      const double* const residuals = &block.residuals(block.start[e], 0);
      squared_length +=
          space_.linear_block(b).add_heavy_parts(heavy.normal().data() + block.offset, e, residuals, -1 / job_.cost(e));
    }
    heavy.add(costs_[i], 1, std::sqrt(squared_length));
    heavy.end_group(job_.cost(e));
  }
}

std::vector<double> SmoothRisk::feature_means() const {
  const Rows& features = blocks_.front().features;
  std::vector<double> means(features.count() - 1);
  for (std::size_t j = 0; j < means.size(); ++j) {
    const RowView feature = features[j];
    means[j] =
        std::accumulate(feature.value, feature.value + feature.size, 0.0) / static_cast<double>(features.width());
  }
  return means;
}

// A score's curvature is p(1 − p). Summed over rows, that is about half of |p − truth|, which is at hand.
Vector SmoothRisk::curvatures(std::span<const double> means) const {
  Vector result = space_.zero();
  for (const RowBlock& block : blocks_) {
    const std::size_t stride = block.residuals.stride();
    parallel_ranges(block.features.count(), features_per_task, [&](std::size_t begin, std::size_t end) {
      for (std::size_t j = begin; j < end; ++j) {
        const RowView feature = block.features[j];
        const double mean = &block == blocks_.data() && j < means.size() ? means[j] : 0;
        double* const sums = result.data() + block.offset + j * stride;
        for (std::size_t k = 0; k < feature.size; ++k) {
          const double* const residuals = block.residuals.values.data() + feature.column[k] * stride;
          const double half_square = feature.value[k] * (feature.value[k] - 2 * mean) / 2;
          for (std::size_t c = 0; c < stride; ++c) sums[c] += half_square * std::abs(residuals[c]);
        }
      }
    });
  }
  // (x − mean)² has one more term, in every row, so it is a multiple of the intercept's curvature.
  const std::size_t stride = blocks_.front().residuals.stride();
  for (std::size_t j = 0; j < means.size(); ++j) {
    for (std::size_t c = 0; c < stride; ++c) {
      double& sum = result[j * stride + c];
      sum = std::max(sum + means[j] * means[j] * result[means.size() * stride + c], 0.0);
    }
  }
  const std::span constant = constant_part_of(result);
  for (const Matrix& part : constant_gradients_) {
    for (std::size_t i = 0; i < constant.size(); ++i) constant[i] += std::abs(part.values[i]);
  }
  return result;
}

}  // namespace ssvm
