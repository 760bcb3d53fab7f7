#include "checker/samples.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "scoring/space.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// Lines [first, first + count) of a data set.
struct Piece {
  std::size_t first, count;
};

/// Null if the plugin will not have them as examples.
std::unique_ptr<const Examples> as_examples(const Problem& problem, std::span<const Piece> pieces) {
  const Instance& features = problem.features;
  const Examples& whole = problem.examples;
  const Dataset& data = whole.data();
  const Rows& rows = features.features().rows != nullptr ? data.rows : whole.inputs().input.rows;
  auto cut = std::make_shared<Dataset>(Dataset{.source = data.source, .grouped = true, .fields = data.fields});
  SparseRows kept;
  for (const auto& [first, count] : pieces) {
    for (std::size_t line = first; line < first + count; ++line) {
      cut->add_line(data.labels[line], data.line_numbers[line]);
      std::ranges::copy(std::span(data.text).subspan(line * data.fields, data.fields), std::back_inserter(cut->text));
      kept.append(rows[line]);
    }
    cut->end_example();
  }
  cut->rows = Rows(std::move(kept), rows.ids());
  try {
    auto examples = std::make_unique<Examples>(features, cut);
    const Problem on_pieces{features, problem.loss, problem.oracle, *examples, problem.method};
    ScoredExample first(on_pieces);
    first.select(0);
    const Case task = first.task();
    if (std::ranges::count(task.truth, SSVM_UNSEEN) > 0) return nullptr;
    return task.parts == 0 || first.allows(task.truth) ? std::move(examples) : nullptr;
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

/// Runs of a few lines from within the examples, as far as the plugin takes them for examples of their own.
std::unique_ptr<const Examples> short_pieces(const Problem& problem, Random& random) {
  constexpr std::size_t longest = 5;
  constexpr std::size_t of_each_length = 3;
  constexpr std::size_t tries = 30;
  const Dataset& data = problem.examples.data();
  if (!data.grouped || !data.edge_start.empty() || problem.oracle.oracle().needs_whole_examples != 0) return nullptr;
  std::vector<Piece> pieces;
  for (std::size_t count = 1; count <= longest; ++count) {
    for (std::size_t tried = 0, found = 0; tried < tries && found < of_each_length; ++tried) {
      const std::size_t e = random.below(data.size());
      const std::size_t lines = data.example_start[e + 1] - data.example_start[e];
      if (lines <= count) continue;
      const Piece piece{data.example_start[e] + random.below(lines - count + 1), count};
      if (!as_examples(problem, {&piece, 1})) continue;
      pieces.push_back(piece);
      ++found;
    }
  }
  return pieces.empty() ? nullptr : as_examples(problem, pieces);
}

/// Whether each example has a part for each line, and an edge from each of those to the next.
bool are_chains(const Problem& problem) {
  return !problem.features.outputs().has_items() && std::ranges::all_of(problem.examples.data().all(), [&](auto e) {
    const Case task = problem.examples[e];
    return task.parts == task.example.lines && task.edges == nullptr && task.edge_count + 1 == task.parts;
  });
}

/// The same sample, with scores of one sign. They lead a search to its extremes, which random signs never favour.
Sample with_sign(Sample sample, double sign) {
  for (Vector& table : sample.tables) {
    for (double& value : table) value = std::copysign(value, sign);
  }
  return sample;
}

std::size_t size_of(const Examples& examples, std::size_t e) {
  return examples[e].shape.parts * examples[e].shape.states;
}

}  // namespace

ssvm_scores Sample::scores() const {
  ssvm_scores result{};
  for (std::size_t b = 0; b < tables.size(); ++b) result.block[b] = {const_cast<double*>(tables[b].data()), strides[b]};
  return result;
}

Samples::Samples(const Problem& problem, Random& random) : pieces_(short_pieces(problem, random)) {
  if (pieces_ && !pieces_->trainable(pieces_->data().all()).empty())
    draw({problem.features, problem.loss, problem.oracle, *pieces_, problem.method},
         pieces_->trainable(pieces_->data().all()),
         are_chains(problem) ? Sample::Origin::piece : Sample::Origin::doubtful_piece, random);
  // The smallest few, and as many at random.
  constexpr std::size_t each = 10;
  Subset chosen = problem.examples.trainable(problem.examples.data().all());
  random.shuffle(chosen);
  if (chosen.size() > 2 * each) {
    std::ranges::stable_sort(std::span(chosen).subspan(each), {},
                             [&](std::size_t e) { return size_of(problem.examples, e); });
    chosen.resize(2 * each);
  }
  draw(problem, chosen, Sample::Origin::whole, random);
  std::ranges::stable_sort(samples_, {},
                           [](const Sample& sample) { return size_of(*sample.examples, sample.example); });
}

void Samples::draw(const Problem& problem, const Subset& chosen, Sample::Origin origin, Random& random) {
  const Layout& layout = problem.features.layout();
  const Space space(layout, problem.examples.inputs(), chosen, {});
  SpaceScratch scratch;
  ScoredExample example(problem);
  Vector w = space.zero();
  constexpr std::array spreads{0.1, 0.5, 2.0};
  for (const double spread : spreads) {
    for (double& weight : w) weight = 2 * random.uniform() - 1;
    for (const std::size_t e : chosen) {
      const ssvm_scores scores = space.scores(w, e, scratch);
      const std::array rows{problem.examples[e].example->rows.count, problem.examples.inputs().edge.count(e),
                            layout.constant.rows};
      Sample sample{&problem.examples, e, origin, {}, {}};
      for (std::size_t b = 0; b < rows.size(); ++b) {
        const auto [data, stride] = scores.block[b];
        Vector& table = sample.tables[b] = Vector(data, data + rows[b] * stride);
        sample.strides[b] = stride;
        double largest = 1e-300;
        for (const double value : table) largest = std::max(largest, std::abs(value));
        for (double& value : table) value *= spread / largest;
      }
      samples_.push_back(sample);
      if (spread == spreads.back()) samples_.insert(samples_.end(), {with_sign(sample, 1), with_sign(sample, -1)});
      // Weights that favour the truth, as trained ones do, make the searches for violations hard.
      example.select(e);
      for (const ssvm_term& term : example.terms(example.task().truth)) {
        if (term.block != SSVM_CONSTANT)
          Table(sample.scores().block[term.block])(term.row, term.column) += spread * term.coefficient;
      }
      samples_.push_back(std::move(sample));
    }
  }
}

std::string describe(const ScoredExample& example, ConstOutput y) {
  constexpr std::size_t most = 40;
  const ConstOutput shown = output_of(y.data(), y.size());
  const Instance& features = example.problem().features;
  std::string text = fmt::format("[{}{}]", fmt::join(shown.first(std::min(shown.size(), most)), " "),
                                 shown.size() > most ? " ..." : "");
  if (features.features().spell == nullptr && !states_are_labels(features, example.query().task)) return text;
  std::vector<std::string> lines(example.task().example.lines);
  example.spell(y, lines);
  return fmt::format("'{}{}' {}", join(std::span(lines).first(std::min(lines.size(), most)), " "),
                     lines.size() > most ? " ..." : "", text);
}

std::string describe(const Sample& sample, const ScoredExample& example) {
  const Potentials phi(example.query().task, example.query().potentials);
  const std::string size = example.kind().has_items()
                               ? count_of(phi.states, "item")
                               : count_of(phi.parts, "part") + ", " + count_of(phi.states, "state");
  const std::string cut = sample.origin == Sample::Origin::whole
                              ? ""
                              : fmt::format("on {} cut from an example, ", count_of(phi.example.lines, "line"));
  std::string text = fmt::format("{}at {}: {}, truth {}", cut, sample.examples->data().where(sample.example), size,
                                 describe(example, phi.truth));
  if (phi.parts > 4 || phi.states > 8 || example.problem().features.has(SSVM_NO_POTENTIALS)) return text;
  const auto row = [&](const double* values) {
    return fmt::format("{:7.3f}", fmt::join(std::span(values, phi.states), " "));
  };
  for (std::size_t part = 0; part < example.rows(); ++part)
    text += fmt::format("\nunary({}, .)   {}", part, row(phi.unary.row(part)));
  for (std::size_t e = 0; e < std::min<std::size_t>(phi.edge_count, 2); ++e) {
    for (std::size_t a = 0; a < phi.states; ++a)
      text += fmt::format("\npair({}, {}, .) {}", e, a, row(phi.pairs(e).row(a)));
  }
  return text;
}

}  // namespace ssvm
