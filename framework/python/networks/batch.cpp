#include "python/networks/batch.hpp"

#include <fmt/ranges.h>

#include "support/error.hpp"

namespace ssvm::python {
namespace {

using Sizes = std::vector<std::size_t>;

std::string shown(const Sizes& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

/// Graphs of one batch may have fewer edges than tables. A table for each position of a chain would be off by one.
void require_pairs_fit(const GivenExample& example, bool is_chain) {
  const Slice<double>& pairs = example.tables.pairs;
  if (!pairs) return;
  const std::size_t states = example.tables.unary.shape[1];
  const std::size_t needed = example.pair_tables.empty() ? 0 : example.pair_tables.back() + 1;
  const std::size_t most = is_chain ? std::max<std::size_t>(example.tables.unary.shape[0], 1) - 1 : SIZE_MAX;
  const bool has_one_for_each = pairs.shape.size() == 3 && pairs.shape[0] >= needed && pairs.shape[0] <= most;
  if (pairs.shape != (has_one_for_each ? Sizes{pairs.shape[0], states, states} : Sizes{states, states})) {
    refuse("example {}: pairs has the shape {}, for {} edges and {} states", example.number, shown(pairs.shape), needed,
           states);
  }
}

void require_scheme(const GivenExample& example, const TagScheme& scheme) {
  if (example.truth.empty()) return;
  const std::size_t parts = example.truth.size();
  const auto boundary = static_cast<std::int32_t>(scheme.boundary());
  for (std::size_t part = 0; part <= parts; ++part) {
    const std::int32_t last = part > 0 ? example.truth[part - 1] : boundary;
    const std::int32_t next = part < parts ? example.truth[part] : boundary;
    if (last == SSVM_UNKNOWN || next == SSVM_UNKNOWN || scheme.barriers_after(last)[next] == 0) continue;
    refuse("example {}, position {}: {}", example.number, example.positions[std::min(part, parts - 1)],
           scheme.explain(last, next));
  }
}

/// As far as its heads are known. Arcs may cross, since a projective parser can learn from such a tree.
void require_tree(const GivenExample& example) {
  const std::vector<std::int32_t>& heads = example.truth;
  if (const auto roots = std::ranges::count(heads, 0); roots > 1)
    refuse("example {}: the truth has {} words under the root, and a tree has one", example.number, roots);
  for (std::size_t word = 0; word < heads.size(); ++word) {
    std::int32_t ancestor = heads[word];
    for (std::size_t steps = 0; ancestor > 0 && steps < heads.size(); ++steps) ancestor = heads[ancestor - 1];
    if (ancestor > 0) {
      refuse("example {}, position {}: the true heads lead into a cycle; 0 is the root, and the words count from 1",
             example.number, word);
    }
  }
}

}  // namespace

Batch::Batch(const py::object& given)
    : structure(given.attr("structure").cast<std::string>()),
      tables(given.attr("tables")),
      scheme(given.attr("scheme").cast<const TagScheme*>()),
      ignore_index_(given.attr("ignore_index").cast<std::optional<std::int64_t>>()) {
  const PerExample<std::int64_t> lengths(given.attr("lengths"));
  const PerExample<bool> masks(given.attr("mask"));
  const PerExample<std::int64_t> truths(given.attr("truth"));
  const PerExample<std::int64_t> edges(given.attr("edges"));
  examples.reserve(tables.size());
  for (std::size_t e = 0; e < tables.size(); ++e) {
    GivenExample& example = examples.emplace_back(e, tables[e]);
    if (example.tables.unary.shape == Sizes{0} && (!truths[e] || truths[e].size() == 0)) continue;  // written as []
    require_shape(example);
    keep_positions(example, lengths[e], masks[e]);
    if (const Slice<std::int64_t> truth = truths[e]) read_truth(example, truth);
    const bool is_padding_given = lengths[e] || masks[e];
    if (!is_padding_given && !example.truth.empty() && (structure == "chain" || has_trees())) cut_ignored_end(example);
    example.states = has_trees() ? example.positions.size() + 1 : example.tables.unary.shape[1];
    if (has_trees()) require_tree(example);
    if (scheme != nullptr) require_scheme(example, *scheme);
    join_parts(example, edges[e]);
    require_pairs_fit(example, structure == "chain");
  }
}

void Batch::require_shape(const GivenExample& example) const {
  const std::size_t e = example.number;
  const Sizes& shape = example.tables.unary.shape;
  if (shape.size() != 2 || shape[1] == 0)
    refuse("example {}: the scores have the shape {}, but must be positions × states", e, shown(shape));
  const std::size_t rows = shape[0];
  const std::size_t columns = shape[1];
  if (has_trees() && columns != rows + 1)
    refuse("example {}: {} words need {} columns, for the root and each word, not {}", e, rows, rows + 1, columns);
  if (structure == "label-set" && columns != 2)
    refuse("example {}: each label needs two columns, for off and on, not {}", e, columns);
  if (structure == "choice" && rows != 1)
    refuse("example {}: a choice has one row, not {}; a batch of them is scores[:, None]", e, rows);
  if (scheme != nullptr && scheme->boundary() != columns)
    refuse("example {}: there are {} labels, and scores for {}", e, scheme->boundary(), columns);
  for (const auto& [name, row] : {std::pair("start", &example.tables.start), std::pair("end", &example.tables.end)}) {
    if (*row && row->shape != Sizes{columns})
      refuse("example {}: {} has the shape {}, for {} states", e, name, shown(row->shape), columns);
  }
}

void Batch::keep_positions(GivenExample& example, const Slice<std::int64_t>& length, const Slice<bool>& mask) const {
  const std::size_t e = example.number;
  const std::size_t rows = example.tables.unary.shape[0];
  if (length && (*length.data < 0 || std::cmp_greater(*length.data, rows)))
    refuse("example {}: its length is {}, but must be from 0 to its {} rows", e, *length.data, rows);
  if (mask && mask.shape != Sizes{rows})
    refuse("example {}: its mask has the shape {}, for {} rows", e, shown(mask.shape), rows);
  const std::size_t end = length ? *length.data : rows;
  example.positions.reserve(end);
  for (std::uint32_t position = 0; position < end; ++position) {
    if (!mask || mask.data[position]) example.positions.push_back(position);
  }
  if (has_trees() && !example.positions.empty() && example.positions.back() >= example.positions.size())
    refuse("example {}: heads count from the first word, so a tree's padding must come last", e);
}

/// It has a state for each row, or for each that is no padding.
void Batch::read_truth(GivenExample& example, const Slice<std::int64_t>& given) const {
  const std::size_t rows = example.tables.unary.shape[0];
  const std::size_t columns = example.tables.unary.shape[1];
  const bool is_padded = given.size() == rows;
  if (given.shape.size() > 1 || (!is_padded && given.size() != example.positions.size()))
    refuse("example {}: the truth has the shape {}, for {} positions", example.number, shown(given.shape), rows);
  const std::size_t states = has_trees() ? example.positions.size() + 1 : columns;
  example.truth.reserve(example.positions.size());
  for (const std::uint32_t position : example.positions) {
    const std::int64_t state = given.data[is_padded ? position : example.truth.size()];
    const bool is_known = state != ignore_index_;
    if (is_known && (state < 0 || std::cmp_greater_equal(state, states))) {
      refuse("example {}, position {}: the true state {} is not from 0 to {}", example.number, position, state,
             states - 1);
    }
    example.truth.push_back(is_known ? static_cast<std::int32_t>(state) : SSVM_UNKNOWN);
  }
}

/// An example ends at its last known state, or at a later word that is a known head.
void Batch::cut_ignored_end(GivenExample& example) const {
  std::size_t length = example.truth.size();
  while (length > 0 && example.truth[length - 1] == SSVM_UNKNOWN) --length;
  if (has_trees() && length > 0) length = std::max<std::size_t>(length, std::ranges::max(example.truth));
  example.truth.resize(length);
  example.positions.resize(length);
}

/// A chain goes on past padding, by the pairs of the position before it. A graph loses the edges that touch padding.
void Batch::join_parts(GivenExample& example, const Slice<std::int64_t>& edges) const {
  const std::vector<std::uint32_t>& positions = example.positions;
  if (structure == "chain") {
    for (std::uint32_t part = 1; part < positions.size(); ++part) {
      example.edges.push_back({part - 1, part});
      example.pair_tables.push_back(positions[part - 1]);
    }
  } else if (edges) {
    constexpr std::uint32_t padding = UINT32_MAX;
    std::vector<std::uint32_t> part_at(example.tables.unary.shape[0], padding);
    for (std::uint32_t part = 0; part < positions.size(); ++part) part_at[positions[part]] = part;
    for (std::size_t e = 0; e < edges.shape[0]; ++e) {
      const Edge edge{part_at.at(edges.data[2 * e]), part_at.at(edges.data[2 * e + 1])};
      if (edge.from == padding || edge.to == padding) continue;
      example.edges.push_back(edge);
      example.pair_tables.push_back(e);
    }
  } else if (example.tables.pairs && example.tables.pairs.size() > 0 && positions.size() > 1) {
    refuse("example {}: there are pairs, but the structure '{}' has been given no edges", example.number, structure);
  }
}

}  // namespace ssvm::python
