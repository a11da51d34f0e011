package dev.writ.core.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaChangesTest {
  record Address(String city) {}

  record Order(Address to) {}

  record WiderAddress(String city, Optional<String> floor) {}

  record WiderOrder(WiderAddress to, Optional<WiderAddress> from) {}

  record StricterAddress(String city, String floor) {}

  record StricterOrder(StricterAddress to, Optional<StricterAddress> from) {}

  record Tree(List<Tree> children) {}

  record NamedTree(List<NamedTree> children, Optional<String> name) {}

  private static JsonValue json(String text) {
    return Json.parse(text.replace('`', '"'));
  }

  private static Schema of(Class<?> type) {
    return Schema.trusted(Json.schema(type));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {`description`:`a`}            | {`description`:`b`}                        | true  | true
          {`properties`:{}}              | {`properties`:{`a`:{}}}                    | true  | true
          {`properties`:{}}              | {`properties`:{`a`:{}},`required`:[`a`]}   | false | true
          {`required`:[`a`]}             | {`required`:[]}                            | true  | false
          {`properties`:{`a`:{}}}        | {`properties`:{}}                          | false | false
          {`properties`:{`title`:{}}}    | {`properties`:{}}                          | false | false
          {`type`:`integer`}             | {`type`:`number`}                          | false | false
          {`type`:`integer`}             | {`type`:[`integer`,`string`]}              | false | false
          {`type`:`string`}              | {`type`:[`string`,`null`]}                 | true  | false
          {}                             | {`type`:`string`}                          | false | true
          {`enum`:[1,2]}                 | {`enum`:[3,2,1]}                           | true  | false
          {`const`:1}                    | {`enum`:[1,2]}                             | true  | false
          {`enum`:[1,2]}                 | {`const`:1}                                | false | true
          {`maximum`:5,`minimum`:1}      | {`maximum`:9}                              | true  | false
          {`maxLength`:5}                | {`maxLength`:4}                            | false | true
          {`pattern`:`a`}                | {`pattern`:`b`}                            | false | false
          {`default`:1}                  | {`default`:2}                              | false | false
          {`items`:{`minimum`:1}}        | {`items`:{`minimum`:0}}                    | true  | false
          {}                             | {`additionalProperties`:false}             | false | true
          {`anyOf`:[{`const`:1}]}        | {`anyOf`:[{`const`:1},{`const`:2}]}        | true  | false
          {`not`:{`maximum`:1}}          | {`not`:{`maximum`:2}}                      | false | false
          {`not`:{`$ref`:`#/$defs/a`},`$defs`:{`a`:false}} | {`not`:{`$ref`:`#/$defs/a`},`$defs`:{`a`:true}} | false | false
          """)
  void an_input_may_accept_more_and_an_output_may_promise_more(
      String before, String after, boolean asInput, boolean asOutput) {
    Schema then = Schema.of(json(before));
    Schema now = Schema.of(json(after));
    assertThat(SchemaChanges.ofInput(then, now, false).isEmpty()).isEqualTo(asInput);
    assertThat(SchemaChanges.ofOutput(then, now).isEmpty()).isEqualTo(asOutput);
  }

  @Test
  void references_are_followed_even_round_a_cycle() {
    assertThat(SchemaChanges.ofInput(of(Order.class), of(WiderOrder.class), false)).isEmpty();
    assertThat(SchemaChanges.ofInput(of(Tree.class), of(NamedTree.class), false)).isEmpty();
    assertThat(
            SchemaChanges.ofInput(of(Order.class), of(StricterOrder.class), false)
                .map(Change::path))
        .contains("input.properties.to.properties.floor");
  }

  @Test
  void added_members_are_found_at_any_depth_and_kept_where_they_were_given() {
    AddedMembers added = AddedMembers.between(of(Tree.class), of(NamedTree.class));
    JsonValue tree = json("{`name`:null,`children`:[{`name`:`a`,`children`:[]}]}");
    JsonValue named = json("{`children`:[{`name`:`a`,`children`:[]}]}");
    JsonValue bare = json("{`children`:[{`children`:[]}]}");
    assertThat(added.withoutNulls(tree)).isEqualTo(named);
    assertThat(added.without(tree, named)).isEqualTo(named);
    assertThat(added.without(tree, bare)).isEqualTo(bare);
  }

  @Test
  void nothing_is_taken_from_a_value_whose_pinned_schema_had_room_for_it() {
    JsonValue tree = json("{`name`:null,`children`:[]}");
    AddedMembers added = AddedMembers.between(Schema.of(Json.object()), of(NamedTree.class));
    assertThat(added.withoutNulls(tree)).isEqualTo(tree);
    assertThat(added.without(tree, Json.object())).isEqualTo(tree);
  }
}
