package dev.writ.samples.claims;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.Delivery;
import dev.writ.Subscriber;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.net.URI;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.mail.MailSender;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.stereotype.Service;
import org.springframework.web.util.UriUtils;

/**
 * Tells the supervisors of a payout that waits. If this throws or the process dies, Writ delivers
 * the event again. So a mail may come twice, and is never lost.
 */
@Service
class ApprovalMail implements Subscriber {
  private static final Logger LOG = LoggerFactory.getLogger(ApprovalMail.class);

  @ConfigurationProperties(prefix = "claims.mail", ignoreUnknownFields = false)
  record Settings(String from, String to, URI console) {}

  private final Settings settings;
  private final Optional<MailSender> sender;

  ApprovalMail(Settings settings, Optional<MailSender> sender) {
    this.settings = settings;
    this.sender = sender;
  }

  @Override
  public void receive(Delivery delivery) {
    delivery.openWait().ifPresent(wait -> send(delivery.event().run(), wait));
  }

  /** The mail has only the policy's own words, and nothing that a customer wrote. */
  private void send(RunId run, Wait wait) {
    String page =
        UriUtils.encode(run.value(), UTF_8) + "/waits/" + UriUtils.encode(wait.id(), UTF_8);
    String text =
        "%s Please decide at %s?page=/runs/%s"
            .formatted(String.join(" ", wait.because()), settings.console(), page);
    if (sender.isEmpty()) {
      LOG.info("There is no spring.mail.host, so this is not sent to {}: {}", settings.to(), text);
      return;
    }
    SimpleMailMessage mail = new SimpleMailMessage();
    mail.setFrom(settings.from());
    mail.setTo(settings.to());
    mail.setSubject("A claim waits for your approval");
    mail.setText(text);
    sender.get().send(mail);
  }
}
