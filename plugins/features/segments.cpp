// Semi-Markov chunking (Sarawagi and Cohen, 2004). An output is segments that tile the sentence. For each, Ψ has
//
//   - the rows of its first token, of the others and of its last, in three blocks of its type;
//   - its length, and the type of the segment before it;
//   - for each column of text, the whole run of its cells, where several training chunks have that run.
#include "segments.hpp"

#include <map>
#include <ssvm/scheme.hpp>
#include <unordered_map>

#include "fnv.hpp"

namespace {

using ssvm::chunks::Scheme;

using segments::Segment;
using ssvm::chunks::Chunk;

/// A run that only one chunk has would be trusted in training, and fail on new text.
constexpr std::size_t fewest_uses = 2;

enum Role : std::uint8_t { first_token, other_token, last_token, roles };

std::uint64_t run_of(const ssvm::Example& x, std::size_t field, std::size_t first, std::size_t length) {
  std::uint64_t run = field;
  for (std::size_t t = first; t < first + length; ++t) run = extended(run, hash_of(x.text[t * x.fields + field]));
  return run;
}

class Segments {
 public:
  static constexpr ssvm::About about{.name = "segments",
                                     .help = "chunks as whole segments, with features of their length and text"};

  /// The state is the longest chunk, the scheme, and a line for each run: 1 if it has weights, or 0 if it only starts
  /// such a run.
  static ssvm::Fitted fit(const ssvm::Options& /*options*/, std::span<const ssvm::Example> examples) {
    const ssvm::Labels labels = ssvm::labels_of(examples);
    std::size_t longest = 1;
    std::map<std::uint64_t, std::size_t> uses;
    std::map<std::uint64_t, bool> runs;
    for (const ssvm::Example& x : examples) {
      for (const Chunk& chunk : ssvm::chunks::find(std::span(x.labels, x.lines))) {
        const std::size_t length = chunk.last - chunk.first + 1;
        longest = std::max(longest, length);
        for (std::size_t field = 0; field < x.fields; ++field) {
          const std::uint64_t run = run_of(x, field, chunk.first, length);
          if (++uses[run] != fewest_uses) continue;
          runs[run] = true;
          for (std::size_t start = 1; start < length; ++start)
            runs.try_emplace(run_of(x, field, chunk.first, start), false);
        }
      }
    }
    std::ostringstream state;
    state << longest << ' ' << Scheme::of(examples, labels.names()).text() << '\n';
    for (const auto& [run, has_weights] : runs) state << run << ' ' << has_weights << '\n';
    return {labels, state.str()};
  }

  explicit Segments(const ssvm::Setup& setup) : Segments(setup, std::istringstream(setup.state)) {}

  ssvm::Layout layout() const {
    return {.structure = "segments",
            .input = {"unary", 1 + roles * (lattice_.classes() - 1)},
            .constant = {"segment", lattice_.classes(), rows_},
            .flags = SSVM_ITEMS};
  }

  ssvm::Shape shape(const ssvm::Example& x) const {
    return ssvm::item_shape(x.lines * lattice_.longest_in(x.lines) * lattice_.classes(), x.lines);
  }

  void truth(const ssvm::Case& task, ssvm::ItemList& y) const {
    const std::span tags(task.example.labels, task.example.lines);
    for (std::size_t t = 0; t < tags.size(); ++t) {
      const auto tag = ssvm::chunks::parse(tags[t]);
      if (!tag) throw ssvm::BadLine(t, "'" + std::string(tags[t]) + "' is no chunk tag such as B-NP or O");
      if (tag->is_outside()) y.add(lattice_.item_of({t, 1, 0}, tags.size()));
    }
    const std::vector<std::string>& types = lattice_.types;
    for (const Chunk& chunk : ssvm::chunks::find(tags)) {
      const auto type = static_cast<std::size_t>(std::find(types.begin() + 1, types.end(), chunk.type) - types.begin());
      const Segment segment{chunk.first, chunk.last - chunk.first + 1, type};
      if (type < types.size() && segment.length <= lattice_.longest) {
        y.add(lattice_.item_of(segment, tags.size()));
      } else {
        y.add_unseen();
      }
    }
  }

  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    const ssvm::Example& x = task.example;
    std::size_t previous = lattice_.classes();
    for (const std::int32_t item : y) {
      const auto [first, length, type] = lattice_.segment_of(item, x.lines);
      psi.constant(previous, type);
      previous = type;
      psi.input(first, column(type, first_token));
      if (type == 0) continue;
      for (std::size_t t = first + 1; t < first + length; ++t) psi.input(t, column(type, other_token));
      psi.input(first + length - 1, column(type, last_token));
      psi.constant(length_row(length), type);
      for (std::size_t field = 0; field < x.fields; ++field) {
        const auto run = run_rows_.find(run_of(x, field, first, length));
        if (run != run_rows_.end() && run->second != no_row) psi.constant(run->second, type);
      }
    }
  }

  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    const std::size_t tokens = phi.example.lines;
    std::vector<double> inside(lattice_.classes());
    for (std::size_t first = 0; first < tokens; ++first) {
      phi.item(lattice_.item_of({first, 1, 0}, tokens)) = theta.input(first, 0);
      std::ranges::fill(inside, 0);
      for (std::size_t length = 1; length <= lattice_.longest_in(tokens - first); ++length) {
        const double* const scores = theta.input.row(first + length - 1);
        double* const items = &phi.item(lattice_.item_of({first, length, 0}, tokens));
        for (std::size_t type = 1; type < inside.size(); ++type) {
          inside[type] += scores[column(type, length == 1 ? first_token : other_token)];
          items[type] = inside[type] + scores[column(type, last_token)] + theta.constant(length_row(length), type);
        }
      }
    }
    for (std::size_t field = 0; field < phi.example.fields; ++field) add_runs(theta, phi, field);
  }

  bool allows(const ssvm::Case& task, ssvm::ConstOutput y) const {
    std::size_t covered = 0;
    for (const std::int32_t item : y) {
      const Segment segment = lattice_.segment_of(item, task.example.lines);
      if (segment.first != covered || (segment.type == 0 && segment.length > 1)) return false;
      covered += segment.length;
    }
    return covered == task.example.lines;
  }

  /// Tokens that no item covers get no tag.
  void spell(const ssvm::Case& task, ssvm::ConstOutput y, const ssvm::Sink& sink) const {
    std::vector<std::string> tags = scheme_.spell(chunks_of(task, y), task.example.lines, "");
    for (const std::int32_t item : y) {
      const Segment segment = lattice_.segment_of(item, tags.size());
      if (segment.type == 0) tags[segment.first] = scheme_.outside();
    }
    for (const std::string& tag : tags) sink.text(tag);
  }

  static const char* remark(const ssvm::Case& task) {
    return std::ranges::count(task.truth, SSVM_UNSEEN) > 0
               ? "a chunk is of a new type, or longer than any in training, and is always missed"
               : nullptr;
  }

 private:
  static constexpr std::size_t no_row = 0;

  Segments(const ssvm::Setup& setup, std::istringstream state)
      : lattice_(setup), scheme_(scheme_in(state)), rows_(length_row(lattice_.longest) + 1) {
    std::uint64_t run = 0;
    for (bool has_weights = false; state >> run >> has_weights;) run_rows_[run] = has_weights ? rows_++ : no_row;
  }

  static Scheme scheme_in(std::istream& state) {
    std::string longest;
    std::string scheme = "0BIES";
    state >> longest >> scheme;
    return Scheme::parse(scheme);
  }

  static std::size_t column(std::size_t type, Role role) { return type == 0 ? 0 : 1 + roles * (type - 1) + role; }
  std::size_t length_row(std::size_t length) const { return lattice_.classes() + length; }

  void add_runs(const ssvm::Scores& theta, const ssvm::Potentials& phi, std::size_t field) const {
    const ssvm::Example& x = phi.example;
    std::vector<std::uint64_t> cells(x.lines);
    for (std::size_t t = 0; t < x.lines; ++t) cells[t] = hash_of(x.text[t * x.fields + field]);
    for (std::size_t first = 0; first < x.lines; ++first) {
      std::uint64_t run = field;
      for (std::size_t length = 1; length <= lattice_.longest_in(x.lines - first); ++length) {
        run = extended(run, cells[first + length - 1]);
        const auto known = run_rows_.find(run);
        if (known == run_rows_.end()) break;
        if (known->second == no_row) continue;
        for (std::size_t type = 1; type < lattice_.classes(); ++type)
          phi.item(lattice_.item_of({first, length, type}, x.lines)) += theta.constant(known->second, type);
      }
    }
  }

  std::vector<Chunk> chunks_of(const ssvm::Case& task, ssvm::ConstOutput y) const {
    std::vector<Chunk> chunks;
    for (const std::int32_t item : y) {
      const auto [first, length, type] = lattice_.segment_of(item, task.example.lines);
      if (type > 0) chunks.push_back({first, std::min(first + length, task.example.lines) - 1, lattice_.types[type]});
    }
    return chunks;
  }

  segments::Lattice lattice_;
  Scheme scheme_;
  std::size_t rows_;  // of the constant block: transitions, lengths, runs
  std::unordered_map<std::uint64_t, std::size_t> run_rows_;
};

}  // namespace

SSVM_EXPORT(ssvm::features<Segments>())
