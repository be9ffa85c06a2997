package com.acme.util;

public final class Datasets {
    private static final String SHOP = "/Shop/Raw/";

    public static final String ORDERS = SHOP + "orders";
    public static final String CUSTOMERS = SHOP + "customers";
    public static final String PRODUCTS = SHOP + "products";
    public static final String READINGS = "ri.foundry.main.dataset.7c9e6679-7425-40de-944b-e07fc1f90ae7";
    public static final String CLICKS = "/Web/Raw/clicks";
    public static final String OUT = "/Acme/Derived/"; // every output lives here

    private Datasets() {}
}
