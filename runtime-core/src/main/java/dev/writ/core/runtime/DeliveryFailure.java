package dev.writ.core.runtime;

import dev.writ.run.Tenant;

/** Why a delivery failed, for people, and whose run it was. */
public record DeliveryFailure(Tenant tenant, String text) {}
