#include "learners/smooth/tangents.hpp"

#include <numeric>

#include "learners/referee.hpp"

namespace ssvm {
namespace {

constexpr std::array all_blocks{SSVM_INPUT, SSVM_EDGE, SSVM_CONSTANT};

}  // namespace

Tangents::Tangents(const Job& job, const Space& space, Referee& referee)
    : job_(job), space_(space), referee_(referee), cost_(smooth_cost_for(job)), planes_(job.examples.size()) {
  const Layout& layout = job.problem.features.layout();
  columns_ = {layout.input.columns, layout.edge.columns, layout.constant.columns};
  for (const ssvm_block block : {SSVM_INPUT, SSVM_EDGE}) {
    if (columns_[block] > 0) sums_[block] = std::make_unique<ExampleSum>(space.linear_block(block));
  }
  for (const std::size_t e : job.examples) {
    start_.push_back(start_.back());
    for (const ssvm_block block : all_blocks) start_.back() += rows_of(block, e) * columns_[block];
  }
  slopes_.resize(start_.back());
}

std::size_t Tangents::rows_of(ssvm_block block, std::size_t example) const {
  if (columns_[block] == 0) return 0;
  if (block == SSVM_CONSTANT) return job_.problem.features.layout().constant.rows;
  const Inputs& inputs = job_.problem.examples.inputs();
  return (block == SSVM_INPUT ? inputs.input : inputs.edge).count(example);
}

/// Calls visit(block, row, its slopes, its entries in tables_).
template <class Visit>
void Tangents::for_each_row(std::size_t i, const Visit& visit) {
  double* slopes = slopes_.data() + start_[i];
  for (const ssvm_block block : all_blocks) {
    const std::size_t rows = rows_of(block, job_.examples[i]);
    const std::size_t columns = columns_[block];
    for (std::size_t r = 0; r < rows; ++r, slopes += columns)
      visit(block, r, std::span(slopes, columns), &tables_[block][r * padded(columns)]);
  }
}

ssvm_scores Tangents::clear_tables(std::size_t example) {
  ssvm_scores tables{};
  for (const ssvm_block block : all_blocks) {
    const std::size_t stride = padded(columns_[block]);
    tables.block[block] = {zeros_in(tables_[block], rows_of(block, example) * stride), stride};
  }
  return tables;
}

/// Turns them into a vector like w, and returns its squared length.
double Tangents::sum_tables(std::size_t example) {
  const double* const constant = tables_[SSVM_CONSTANT].data();
  double squared_length = simd::dot(constant, constant, space_.size_of(SSVM_CONSTANT));
  for (const ssvm_block block : {SSVM_INPUT, SSVM_EDGE}) {
    if (!sums_[block]) continue;
    sums_[block]->load(example, tables_[block].data());
    squared_length += sums_[block]->squared_norm();
  }
  return squared_length;
}

/// After that.
void Tangents::add_tables(double factor, Vector& w) {
  for (const ssvm_block block : {SSVM_INPUT, SSVM_EDGE}) {
    if (sums_[block]) sums_[block]->add_to(factor, w.data() + space_.offset(block));
  }
  simd::axpby(factor, tables_[SSVM_CONSTANT].data(), 1, w.data() + space_.offset(SSVM_CONSTANT),
              space_.size_of(SSVM_CONSTANT));
}

double Tangents::find_tangent(std::size_t i, const Vector& w) {
  const std::size_t e = job_.examples[i];
  prefetch(slopes_.data() + start_[i], start_[i + 1] - start_[i]);
  const ssvm_scores scores = space_.scores(w, e, scratch_);
  const SmoothCost::Gradient gradient{1, clear_tables(e)};
  const Cost cost = cost_->evaluate(e, scores, &gradient);
  double of_tangent = 0;
  double of_plane = 0;
  for_each_row(i, [&](ssvm_block block, std::size_t r, std::span<const double> slopes, double* tangent) {
    const double* const theta = Table(scores.block[block]).row(r);
    of_tangent += std::inner_product(tangent, tangent + slopes.size(), theta, 0.0);
    of_plane += std::inner_product(slopes.begin(), slopes.end(), theta, 0.0);
    std::transform(tangent, tangent + slopes.size(), slopes.begin(), tangent, std::minus());
  });
  value_ = cost.found - cost.allowance;
  offset_ = value_ - of_tangent;
  referee_.count_oracle_calls(static_cast<std::uint64_t>(cost.oracle_calls));
  return job_.cost(e) * (value_ - planes_[i].offset - of_plane);
}

double Tangents::squared_length_of_change(std::size_t i) {
  const std::size_t e = job_.examples[i];
  return job_.cost(e) * job_.cost(e) * sum_tables(e);
}

void Tangents::mix_in(std::size_t i, double share, double step, Vector& w) {
  const std::size_t e = job_.examples[i];
  const LinearBlock* const input = sums_[SSVM_INPUT] ? &space_.linear_block(SSVM_INPUT) : nullptr;
  double squared_length = 0;
  for_each_row(i, [&](ssvm_block block, std::size_t r, std::span<double> slopes, const double* change) {
    for (std::size_t c = 0; c < slopes.size(); ++c) slopes[c] += share * change[c];
    const double of_row = block == SSVM_INPUT ? input->norm_of(e, Entry(block, r, 0)) : 1;
    squared_length += of_row * std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0);
  });
  planes_[i] = {std::lerp(planes_[i].offset, offset_, share), squared_length};
  add_tables(-share * step * job_.cost(e), w);
}

Moments Tangents::moments() const {
  Moments sums;
  for (std::size_t i = 0; i < planes_.size(); ++i) {
    const double c = job_.cost(job_.examples[i]);
    const auto [offset, squared_length] = planes_[i];
    sums += {.gain = c * offset,
             .block_norms = c * c * squared_length,
             .squared_offsets = c * offset * offset,
             .squared_normals = c * squared_length,
             .norm_bound = c * std::sqrt(squared_length * static_cast<double>(rows_of(SSVM_INPUT, job_.examples[i])))};
  }
  return sums;
}

/// Turns the tables from the difference of the tangent and the plane into a sum of both.
void Tangents::combine(std::size_t i, double of_plane, double of_tangent) {
  for_each_row(i, [&](ssvm_block /*block*/, std::size_t /*r*/, std::span<const double> slopes, double* row) {
    for (std::size_t c = 0; c < slopes.size(); ++c) row[c] = (of_plane + of_tangent) * slopes[c] + of_tangent * row[c];
  });
}

double Tangents::dual() {
  Vector v = space_.zero();
  for (std::size_t i = 0; i < planes_.size(); ++i) {
    const std::size_t e = job_.examples[i];
    clear_tables(e);
    combine(i, 1, 0);
    sum_tables(e);
    add_tables(-job_.cost(e), v);
  }
  return moments().gain - job_.objective.regulariser.conjugate(space_, v);
}

void Tangents::write_out(const Vector& w, WrittenConstraints& heavy) {
  for (std::size_t i = 0; i < planes_.size(); ++i) {
    const std::size_t e = job_.examples[i];
    const double height = find_tangent(i, w) / job_.cost(e);
    for (const double share : {0.0, 1.0}) {
      combine(i, share, 1 - share);
      double squared_length = 0;
      for (const ssvm_block b : {SSVM_INPUT, SSVM_EDGE}) {
        if (!sums_[b]) continue;
        double* const normal = heavy.normal().data() + space_.offset(b);
        squared_length += space_.linear_block(b).add_heavy_parts(normal, e, tables_[b].data(), -1);
      }
      heavy.add(value_ - share * height, share, std::sqrt(squared_length));
    }
    heavy.end_group(job_.cost(e));
  }
}

double Tangents::dual_of(const Vector& w, const WrittenConstraints& heavy, const Vector& shares) {
  Vector v = space_.zero();
  double gain = 0;
  for (std::size_t i = 0; i < planes_.size(); ++i) {
    const std::size_t e = job_.examples[i];
    const double of_tangent = shares[heavy.normals->place(i, 0)];
    const double of_plane = shares[heavy.normals->place(i, 1)];
    find_tangent(i, w);
    combine(i, of_plane, of_tangent);
    sum_tables(e);
    add_tables(-job_.cost(e), v);
    gain += job_.cost(e) * (of_plane * planes_[i].offset + of_tangent * offset_);
  }
  return gain - job_.objective.regulariser.conjugate(space_, v);
}

}  // namespace ssvm
