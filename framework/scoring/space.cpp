#include "scoring/space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "scoring/kernels/gram_block.hpp"
#include "scoring/kernels/kernel_block.hpp"
#include "scoring/linear_blocks.hpp"

namespace ssvm {

Space::Space(const Layout& layout, const Inputs& inputs, const Subset& examples, const SpaceOptions& options,
             const Cancellation& cancellation)
    : inputs_(inputs),
      has_all_examples_(examples.size() + 1 == inputs.input.start.size()),
      cancellation_(cancellation),
      gram_(options.shared.gram) {
  if (gram_ != nullptr) {
    auto block = std::make_unique<GramBlock>(gram_->rows);
    gram_block_ = block.get();
    blocks_[SSVM_INPUT] = std::move(block);
  } else if (options.kernel.kind != Kernel::Kind::linear) {
    auto block = std::make_unique<KernelBlock>(inputs.input, examples, layout.input.columns, options, cancellation);
    kernel_block_ = block.get();
    blocks_[SSVM_INPUT] = std::move(block);
  } else if (layout.input.columns > 0) {
    blocks_[SSVM_INPUT] =
        std::make_unique<LinearBlock>(inputs.input, layout.input.columns, options.intercept, options.l1);
    const std::size_t end = blocks_[SSVM_INPUT]->size();
    if (options.intercept) intercept_places_ = {end - padded(layout.input.columns), end};
  }
  if (layout.edge.columns > 0)
    blocks_[SSVM_EDGE] = std::make_unique<LinearBlock>(inputs.edge, layout.edge.columns, false, options.l1);
  if (layout.constant.columns > 0) {
    blocks_[SSVM_CONSTANT] = std::make_unique<ConstantBlock>(layout.constant.rows, layout.constant.columns);
  }
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    offsets_[b] = size_;
    if (blocks_[b]) size_ += padded(blocks_[b]->size() + 2);  // the next block starts on a cache line
  }
  flat_ = std::make_unique<ConstantBlock>(size_, 1);
  if (options.l1 == 0) return;
  thresholds_.assign(size_, options.l1);
  take_thresholds_of_rows();
}

void Space::take_thresholds_of_rows() {
  for (const ssvm_block b : {SSVM_INPUT, SSVM_EDGE}) {
    if (blocks_[b]) std::ranges::copy(linear_block(b).thresholds(), &thresholds_[offsets_[b]]);
  }
}

template <class Visit>
void Space::by_block(Entries entries, const Visit& visit) const {
  for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    const ssvm_block b = entries[begin].block();
    if (entries.back().block() == b) end = entries.size();
    while (end < entries.size() && entries[end].block() == b) ++end;
    if (b == flat_block) return visit(*flat_, 0, entries, 0);
    visit(*blocks_[b], offsets_[b], entries.subspan(begin, end - begin), begin);
  }
}

template <class Visit>
void Space::each_block(const Visit& visit) const {
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    if (blocks_[b]) visit(*blocks_[b], offsets_[b]);
  }
}

void Space::scale_heavy_columns(bool is_intercept_free) {
  for (const ssvm_block b : {SSVM_INPUT, SSVM_EDGE}) {
    auto* const block = dynamic_cast<LinearBlock*>(blocks_[b].get());
    if (block == nullptr) continue;
    for (const auto& [place, penalty] : block->scale_heavy_columns(is_intercept_free))
      scaled_.push_back({offsets_[b] + place, penalty});
    WeightTable table = block->heavy_table();
    table.offset += offsets_[b];
    if (table.rows > 0) heavy_tables_.push_back(table);
  }
  if (!thresholds_.empty() && !scaled_.empty()) take_thresholds_of_rows();
}

std::size_t Space::own_size() const {
  std::size_t size = size_;
  each_block([&](const Block& block, std::size_t /*offset*/) { size -= block.size() - block.own_size(); });
  return size;
}

const LinearBlock& Space::linear_block(ssvm_block block) const {
  return dynamic_cast<const LinearBlock&>(*blocks_[block]);
}

Rows Space::transposed_rows(ssvm_block block) const {
  return blocks_[block] ? linear_block(block).transposed() : Rows();
}

double Space::inner(const Vector& a, const Vector& b) const {
  double sum = 0;
  each_block([&](const Block& block, std::size_t offset) { sum += block.inner(&a[offset], &b[offset]); });
  return sum;
}

double Space::norm_bound(std::size_t example, Entries entries, const double* amounts) const {
  double sum = 0;
  by_block(entries, [&](const Block& block, std::size_t /*offset*/, Entries own, std::size_t at) {
    sum += block.norm_bound(example, own, amounts + at);
  });
  return sum;
}

double Space::rounding(double norm_bound, double squared_norm) const {
  const double norm = std::sqrt(std::abs(squared_norm));
  double worst = 0;
  each_block(
      [&](const Block& block, std::size_t /*offset*/) { worst = std::max(worst, block.rounding(norm_bound, norm)); });
  return worst;
}

ssvm_scores Space::scores(const Vector& w, std::size_t example, SpaceScratch& scratch) const {
  ssvm_scores result{};
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    if (!blocks_[b]) continue;
    result.block[b] = blocks_[b]->table(&w[offsets_[b]], example, b == SSVM_INPUT ? scratch.input : scratch.edge);
  }
  return result;
}

void Space::gather(const Vector& w, std::size_t example, Entries entries, double* scores) const {
  by_block(entries, [&](const Block& block, std::size_t offset, Entries own, std::size_t at) {
    block.gather(&w[offset], example, own, scores + at);
  });
}

void Space::scatter(Vector& w, std::size_t example, Entries entries, const double* amounts) {
  by_block(entries, [&](Block& block, std::size_t offset, Entries own, std::size_t at) {
    block.scatter(&w[offset], example, own, amounts + at);
  });
}

void Space::products(std::size_t example, Entries entries, const double* amounts, double* scores,
                     SpaceScratch& scratch) const {
  by_block(entries, [&](const Block& block, std::size_t /*offset*/, Entries own, std::size_t at) {
    block.products(example, own, amounts + at, scores + at, scratch.zeros);
  });
}

bool Space::is_flat(std::size_t example) const {
  constexpr std::size_t weights_per_row = 4;
  return kernel_block_ == nullptr && size_ <= weights_per_row * inputs_.input.count(example);
}

void Space::flatten(std::size_t example, std::vector<Entry>& entries, std::vector<double>& amounts,
                    SpaceScratch& scratch) const {
  Vector& sum = scratch.flat;
  sum.assign(size_, 0);
  by_block(entries, [&](Block& block, std::size_t offset, Entries own, std::size_t at) {
    block.scatter(&sum[offset], example, own, &amounts[at]);
  });
  entries.clear();
  amounts.clear();
  for (std::size_t place = 0; place < size_; ++place) {
    if (sum[place] == 0) continue;
    entries.emplace_back(flat_block, place, 0);
    amounts.push_back(sum[place]);
  }
}

void Space::prefetch_rows(std::size_t example, Entries entries) const {
  by_block(entries, [&](const Block& block, std::size_t /*offset*/, Entries own, std::size_t /*at*/) {
    block.prefetch_rows(example, own);
  });
}

void Space::open_batch(const Vector& w, ExampleList examples) {
  each_block([&](Block& block, std::size_t offset) { block.open_batch(&w[offset], examples); });
}

void Space::flush(Vector& w) {
  each_block([&](Block& block, std::size_t offset) { block.flush(&w[offset]); });
}

ExampleList Space::next_batch(ExampleList examples) const {
  const std::size_t batch_rows = blocks_[SSVM_INPUT] ? blocks_[SSVM_INPUT]->batch_rows() : usual_batch_rows;
  std::size_t count = 0;
  for (std::size_t rows = 0; count < examples.size() && rows < batch_rows; ++count) {
    rows += inputs_.input.count(examples[count]);
  }
  return examples.first(count);
}

Vector Space::vector_of(const Weights& weights, ExampleList examples) {
  Vector w = zero();
  const std::array matrices{&weights.input, &weights.edge, &weights.constant};
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    if (blocks_[b]) blocks_[b]->import_from(*matrices[b], weights, examples, &w[offsets_[b]]);
  }
  return w;
}

Weights Space::weights(const Vector& w) const {
  Weights weights;
  const std::array matrices{&weights.input, &weights.edge, &weights.constant};
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    if (blocks_[b]) *matrices[b] = blocks_[b]->export_to(&w[offsets_[b]], weights);
  }
  return weights;
}

Matrix Space::input_scores(const Weights& weights) const {
  if (!weights.expansion) return {};
  if (gram_block_ != nullptr) return gram_block_->scores_of(weights);
  if (has_all_examples_) return kernel_block_->scores_of(weights);
  Subset all(inputs_.input.start.size() - 1);
  std::iota(all.begin(), all.end(), 0);
  return sum_of_kernels(weights, *weights.expansion, inputs_, all, cancellation_);
}

}  // namespace ssvm
