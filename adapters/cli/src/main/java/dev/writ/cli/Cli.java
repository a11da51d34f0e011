package dev.writ.cli;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Reads a command line, runs its command and reports the outcome, whatever it is. */
@Command(
    name = "writ",
    description =
        "Runs workflows under declared authority. Every effect is authorised, recorded before it happens, and never repeated by guesswork.",
    synopsisSubcommandLabel = "COMMAND")
final class Cli {
  private static final List<Class<? extends Subcommand>> COMMANDS =
      List.of(
          PlanCommand.class,
          DoctorCommand.class,
          RunCommand.class,
          RunsCommand.class,
          ShowCommand.class,
          ResumeCommand.class,
          ReleaseCommand.class,
          CancelCommand.class,
          ApproveCommand.class,
          DenyCommand.class,
          SignalCommand.class,
          ReconcileCommand.class,
          RaiseCommand.class,
          UsageCommand.class,
          PauseCommand.class,
          UnpauseCommand.class,
          PausesCommand.class,
          RetryCommand.class,
          RepairCommand.class,
          ForkCommand.class,
          CompensateCommand.class,
          ExportCommand.class,
          VerifyCommand.class,
          ReplayCommand.class,
          CompareCommand.class,
          EvalCommand.class,
          ObserveCommand.class,
          AuditCommand.class,
          GuardCommand.class,
          AttestCommand.class,
          LockCommand.class,
          SignPackCommand.class,
          ServeCommand.class,
          EncryptCommand.class,
          CheckCommand.class,
          SqlCommand.class,
          PurgeCommand.class,
          CopyCommand.class,
          MoveCommand.class,
          MarkRestoredCommand.class,
          ArtifactsCommand.class);

  @Option(
      names = "--store",
      paramLabel = "STORE",
      scope = ScopeType.INHERIT,
      description =
          "The folder that keeps runs, or a PostgreSQL JDBC URL. Default: WRIT_STORE. WRIT_KEY holds its key, if it is encrypted.")
  @Nullable String store;

  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      description =
          "A running host, to use in place of the store. WRIT_TOKEN is the token, and WRIT_CA_FILE can name a private CA.")
  @Nullable String url;

  /** Declared for the parser and the help; {@link #wantsJson} reads it. */
  @Option(
      names = "--json",
      arity = "0",
      scope = ScopeType.INHERIT,
      description = "Print exactly one JSON document on standard output, for errors too.")
  boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  /** Decided before parsing, because a command line that does not parse gets a document too. */
  static boolean wantsJson(List<String> args) {
    List<String> options = args.stream().takeWhile(arg -> !arg.equals("--")).toList();
    return options.contains("--json")
        || options.contains("--format=json")
        || Collections.indexOfSubList(options, List.of("--format", "json")) >= 0;
  }

  static Exit run(
      List<String> args, Map<String, String> env, Terminal terminal, Interrupt interrupt) {
    Report report = reporting(() -> new Cli().execute(args, env, terminal, interrupt));
    terminal.report(report);
    return report.exit();
  }

  /** The work's own report, or that of its failure. */
  static Report reporting(Supplier<Report> work) {
    try {
      return work.get();
    } catch (ParameterException e) {
      return Report.of(usage(e));
    } catch (WritException e) {
      return Report.of(e);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      return Report.of(new WritException(ErrorCode.INTERNAL, "Writ failed unexpectedly: " + e, e));
    }
  }

  /** Reads the command line of a hook that was started in another folder. */
  GuardCommand parseGuard(List<String> args, Path directory) {
    checkDecoded(args);
    CommandLine root =
        parser(List.of(GuardCommand.class)).registerConverter(Path.class, directory::resolve);
    root.parseArgs(args.toArray(String[]::new));
    return requireNonNull(root.getSubcommands().get("guard")).getCommand();
  }

  private Report execute(
      List<String> args, Map<String, String> env, Terminal terminal, Interrupt interrupt) {
    checkDecoded(args);
    CommandLine root = parser(needed(args));
    ParseResult parsed = root.parseArgs(args.toArray(String[]::new));
    CommandLine chosen =
        parsed.hasSubcommand() ? parsed.subcommand().commandSpec().commandLine() : root;
    if (help) {
      return help(chosen);
    } else if (version) {
      String number =
          Objects.requireNonNullElse(
              Cli.class.getPackage().getImplementationVersion(), "unpackaged");
      return new Report(
          Exit.SUCCESS, Json.object().with("version", number), new Page().line("writ " + number));
    } else if (chosen.getCommand() instanceof Subcommand command) {
      try (Host host = new Host(store, url, env, terminal, interrupt)) {
        return command.execute(host);
      }
    }
    throw new ParameterException(
        root, "Name a command: " + String.join(", ", root.getSubcommands().keySet()) + ".");
  }

  /** Building a command's model is slow, so a line that begins with its command gets no other. */
  private static List<Class<? extends Subcommand>> needed(List<String> args) {
    for (Class<? extends Subcommand> command : COMMANDS) {
      if (args.indexOf(command.getAnnotation(Command.class).name()) == 0) {
        return List.of(command);
      }
    }
    return COMMANDS;
  }

  /** With every command. */
  CommandLine parser() {
    return parser(COMMANDS);
  }

  private CommandLine parser(List<Class<? extends Subcommand>> commands) {
    CommandLine root = new CommandLine(this);
    commands.forEach(root::addSubcommand);
    return root.setExpandAtFiles(false)
        .registerConverter(RunId.class, Choices.checked(RunId::of))
        .registerConverter(Tenant.class, Choices.checked(Tenant::of))
        .registerConverter(
            RunMode.class, Choices.of(EnumSet.complementOf(EnumSet.of(RunMode.OBSERVE))))
        .registerConverter(Harness.class, Choices.of(EnumSet.allOf(Harness.class)))
        .registerConverter(Instant.class, Choices.checked(SearchOptions::time))
        .registerConverter(
            GuardOptions.Mode.class, Choices.of(EnumSet.allOf(GuardOptions.Mode.class)))
        .registerConverter(
            RunStatus.class, Choices.of(EnumSet.complementOf(EnumSet.of(RunStatus.SKIPPED))))
        .registerConverter(
            PlanCommand.Format.class, Choices.of(EnumSet.allOf(PlanCommand.Format.class)))
        .registerConverter(
            ReconcileCommand.Finding.class,
            Choices.of(EnumSet.allOf(ReconcileCommand.Finding.class)));
  }

  private static void checkDecoded(List<String> args) {
    for (int i = 0; i < args.size(); i++) {
      LocaleText.check(args.get(i), "Argument " + (i + 1), ErrorCode.INVALID_USE);
    }
  }

  private static Report help(CommandLine command) {
    Map<String, String> exits = new LinkedHashMap<>();
    for (Exit exit : Exit.values()) {
      exits.put(String.valueOf(exit.code()), exit.meaning());
    }
    command
        .getCommandSpec()
        .usageMessage()
        .width(100)
        .longOptionsMaxWidth(28)
        .commandListHeading("%nCommands:%n")
        .exitCodeListHeading("%nExit codes:%n")
        .exitCodeList(exits);
    String text = command.getUsageMessage(Ansi.OFF);
    return new Report(Exit.SUCCESS, Json.object().with("help", text), new Page().lines("", text));
  }

  private static WritException usage(ParameterException e) {
    String nearest =
        e instanceof UnmatchedArgumentException unmatched && !unmatched.getSuggestions().isEmpty()
            ? "\nDid you mean " + unmatched.getSuggestions().get(0) + "?"
            : "";
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    return new WritException(
        ErrorCode.INVALID_USE, e.getMessage() + nearest + "\nSee '" + command + " --help'.", e);
  }
}
