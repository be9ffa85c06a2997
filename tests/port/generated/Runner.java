import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Collectors;

/** Calls every method of the named classes on each row of arguments, and prints one line for each call. */
public final class Runner {
    public static void main(String[] classes) throws Exception {
        for (String name : classes) {
            for (Method method : Class.forName(name).getDeclaredMethods()) {
                for (int row = 0; row < Arguments.ROWS.length && !method.isSynthetic(); row++) {
                    System.out.println(method.getName() + " " + row + " " + outcome(method, Arguments.ROWS[row]));
                }
            }
        }
    }

    private static String outcome(Method method, Object[] arguments) throws Exception {
        try {
            return show(method.invoke(null, arguments));
        } catch (InvocationTargetException e) {
            return "throws";
        }
    }

    private static String show(Object value) {
        if (value instanceof List) {
            return ((List<?>) value).stream().map(Runner::show).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof String) {
            return "'" + ((String) value).chars()
                    .mapToObj(unit -> unit >= 32 && unit < 127 ? "" + (char) unit : "\\" + unit)
                    .collect(Collectors.joining()) + "'";
        }
        return value instanceof Double ? "d" + Double.doubleToLongBits((Double) value) : String.valueOf(value);
    }
}
