package dev.writ.cli;

/** A command, whose fields picocli fills from the command line. */
interface Subcommand {
  Report execute(Host host);
}
