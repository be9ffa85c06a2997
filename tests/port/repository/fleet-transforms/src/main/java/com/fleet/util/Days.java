package com.fleet.util;

import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.util.*;

public final class Days {
    private static final SimpleDateFormat GERMAN = new SimpleDateFormat("dd.MM.yyyy");
    public static final Date OPENING = parse("01.02.2024");

    private Days() {}

    public static Date parse(String text) {
        try {
            return GERMAN.parse(text);
        } catch (ParseException e) {
            throw new IllegalArgumentException("Not a day: " + text, e);
        }
    }

    public static String endOfMonth(Date day) {
        Calendar calendar = Calendar.getInstance();
        calendar.setTime(day);
        calendar.set(Calendar.DAY_OF_MONTH, calendar.getActualMaximum(Calendar.DAY_OF_MONTH));
        return new SimpleDateFormat("dd MMM yyyy").format(calendar.getTime());
    }
}
