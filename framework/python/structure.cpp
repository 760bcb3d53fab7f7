// A whole structure on Python objects. The host knows an example by its number, which is its target.
#include "host/opaque_structure.hpp"
#include "python/plugins.hpp"

namespace ssvm::python {
namespace {

class PythonStructure final : public OpaqueStructure {
 public:
  PythonStructure(Plugins& plugins, py::object structure)
      : plugins_(plugins),
        structure_(std::move(structure)),
        dimension_(structure_.attr("dimension").cast<std::size_t>()) {}

  std::size_t dimension() const override { return dimension_; }

  std::string name_of(Goal goal) const override {
    return in_python([&] { return structure_.attr("name_of")(word_for(goal)).cast<std::string>(); });
  }

  Answer search(Goal goal, const Example& example, const ssvm_scores& scores, bool wants_text) const override {
    return in_python([&] {
      const std::span w(scores.block[SSVM_CONSTANT].data, dimension_);
      return answer_for(example, structure_.attr("search")(word_for(goal), number_of(example), array_of(w)),
                        wants_text);
    });
  }

  std::vector<ssvm_term> true_terms(const Example& example) const override {
    return in_python([&] { return terms_of(structure_.attr("truths")[py::int_(number_of(example))]); });
  }

  std::vector<Answer> known_outputs(const Example& example) const override {
    return in_python([&] {
      std::vector<Answer> answers;
      for (const py::handle y : structure_.attr("known_outputs")(number_of(example)))
        answers.push_back(answer_for(example, y, true));
      return answers;
    });
  }

 private:
  static std::size_t number_of(const Example& example) { return static_cast<std::size_t>(example.targets[0]); }

  static const char* word_for(Goal goal) {
    if (goal == Goal::score) return "score";
    return goal == Goal::margin ? "margin" : "slack";
  }

  /// From a pair of indices and values. A dense vector has None for its indices.
  static std::vector<ssvm_term> terms_of(const py::object& vector) {
    const auto [indices, values] = vector.cast<std::pair<std::optional<Array<std::uint32_t>>, Array<double>>>();
    std::vector<ssvm_term> terms;
    for (std::uint32_t k = 0; const double value : span_of(values)) {
      if (value != 0) terms.push_back({SSVM_CONSTANT, 0, indices ? indices->at(k) : k, value});
      ++k;
    }
    return terms;
  }

  Answer answer_for(const Example& example, py::handle y, bool wants_text) const {
    const auto [loss, lead] = structure_.attr("compare")(number_of(example), y).cast<std::pair<double, py::object>>();
    return {loss, terms_of(lead), wants_text ? std::string(py::repr(y)) : std::string()};
  }

  template <class Body>
  std::invoke_result_t<Body> in_python(const Body& body) const {
    std::invoke_result_t<Body> result;
    ssvm_error error{};
    if (plugins_.enter(&error, [&] { result = body(); }) != 0) throw std::runtime_error(error.message);
    return result;
  }

  Plugins& plugins_;
  py::object structure_;
  std::size_t dimension_;
};

}  // namespace

void add_structure(Plugins& plugins, const py::object& structure, bool is_exact) {
  plugins.add(std::make_shared<PythonStructure>(plugins, structure), is_exact);
}

}  // namespace ssvm::python
