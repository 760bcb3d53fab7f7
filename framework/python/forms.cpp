#include "python/forms.hpp"

#include <algorithm>
#include <array>

namespace ssvm::python {
namespace {

struct Counterpart {
  Form form;
  std::string_view format;
};

constexpr std::array<Counterpart, 8> counterparts{{{Form::matrix, "svmlight"},
                                                   {Form::table, "csv"},
                                                   {Form::attributes, "crfsuite"},
                                                   {Form::tokens, "conll"},
                                                   {Form::words_for_dependencies, "conllu"},
                                                   {Form::words_for_brackets, "brackets"},
                                                   {Form::letters, "fasta"},
                                                   {Form::objects, "records"}}};

}  // namespace

Form form_of(const Schema& schema) {
  if (schema.is_table()) return Form::table;
  if (!schema.feature_template.empty()) return Form::tokens;
  const auto* const found = std::ranges::find(counterparts, schema.format, &Counterpart::format);
  // The lines of any other file are columns of text.
  return found != counterparts.end() ? found->form : Form::tokens;
}

std::string_view format_of_files_for(Form form) {
  return std::ranges::find(counterparts, form, &Counterpart::form)->format;
}

}  // namespace ssvm::python
